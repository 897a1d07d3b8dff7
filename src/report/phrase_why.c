/* The phrases that read a finding's "why". */
#include "report/phrase.h"

#include "render/listing.h"

#include <math.h>

static void append_instruction_counts(GString *text, const json_t *annotation)
{
	static const char *const kinds[] = {"added", "removed", "changed"};
	bool first = true;

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		size_t count = json_get_integer(annotation, kinds[i]);
		g_autofree char *instructions = format_count(count, "instruction");

		if (!count)
			continue;
		if (first)
			g_string_append_printf(text, ": %s %s", instructions, kinds[i]);
		else
			g_string_append_printf(text, ", %zu %s", count, kinds[i]);
		first = false;
	}
}

static char *describe_change(const json_t *annotation, const json_t *before, const json_t *after)
{
	GString *text = g_string_new("Changed");
	long long old_size = json_get_integer(before, "size");
	long long new_size = json_get_integer(after, "size");

	if (before && after) {
		append_instruction_counts(text, annotation);
		if (old_size == new_size)
			g_string_append_printf(text, "; still %lld bytes", new_size);
		else
			g_string_append_printf(text, "; from %lld to %lld bytes", old_size,
					       new_size);
	} else if (after) {
		g_string_append_printf(text, ": the function is new, with %lld bytes", new_size);
	} else if (before) {
		g_string_append(text, ": the function is gone, inlined or renamed");
	}
	g_string_append_c(text, '.');
	return g_string_free(text, FALSE);
}

static void append_place(GString *text, const char *word, const json_t *side)
{
	g_string_append_printf(text, " %s %s (aligned to %lld)", word,
			       json_get_text(side, "address"),
			       (long long)json_get_integer(side, "alignment"));
}

static char *describe_move(const json_t *before, const json_t *after)
{
	GString *text = g_string_new("The same instructions, moved");

	if (before && after) {
		append_place(text, "from", before);
		append_place(text, "to", after);
	}
	g_string_append(text, ". This is a layout effect: the commit shifted the code, and need "
			      "not be at fault.");
	return g_string_free(text, FALSE);
}

static const json_t *side_of(const json_t *annotation, const char *name)
{
	const json_t *side = json_object_get(annotation, name);

	return json_get_text(side, "address") ? side : NULL;
}

char *phrase_code(const ReportFinding *finding)
{
	const json_t *annotation = json_object_get(finding->why, "annotation");
	const json_t *before = side_of(annotation, "before"), *after = side_of(annotation, "after");

	if (finding->code == SEARCH_CODE_CHANGED)
		return describe_change(annotation, before, after);
	if (finding->code == SEARCH_CODE_MOVED)
		return describe_move(before, after);
	if (finding->code == SEARCH_CODE_IDENTICAL)
		return g_strdup(
			"The same instructions at the same address. Look at its data, or at "
			"how often it is called.");
	if (!finding->function)
		return g_strdup("The benchmark's code or data differs between the two builds.");
	return g_strdup("Unknown: its instructions could not be compared.");
}

static double growth_of(const json_t *row)
{
	return json_number_value(json_object_get(json_object_get(row, "after"), "samples")) -
	       json_number_value(json_object_get(json_object_get(row, "before"), "samples"));
}

static void append_line_of_growth(GString *text, const json_t *rows, double gained)
{
	g_autoptr(json_t) by_line = json_object();
	const char *best = NULL, *place;
	const json_t *row, *growth;
	size_t i;

	json_array_foreach (rows, i, row) {
		const json_t *after = json_object_get(row, "after");
		const json_t *line = json_is_object(after) ? after : json_object_get(row, "before");
		const char *file = json_get_text(line, "file");
		g_autofree char *key =
			file ? g_strdup_printf("%s:%lld", file, json_get_integer(line, "line"))
			     : NULL;

		if (key)
			json_object_set_new(
				by_line, key,
				json_real(json_number_value(json_object_get(by_line, key)) +
					  growth_of(row)));
	}
	json_object_foreach (by_line, place, growth)
		if (!best || json_number_value(growth) > json_get_number(by_line, best))
			best = place;
	if (best && json_get_number(by_line, best) > gained / 2)
		g_string_append_printf(text, "Most of the added samples are at %s. ", best);
}

static const char *new_text_of(const json_t *row)
{
	return json_get_text(json_object_get(row, "after"), "text");
}

/* Samples skid, so the instruction before the hottest is as much a suspect. */
static void append_hottest_change(GString *text, const json_t *rows, double gained)
{
	const json_t *row, *best = NULL, *previous = NULL, *before_best = NULL;
	size_t i;

	json_array_foreach (rows, i, row) {
		bool is_added = g_strcmp0(json_get_text(row, "kind"), "added") == 0;

		if (is_added && growth_of(row) > MAX(growth_of(best), gained / 10)) {
			best = row;
			before_best = previous;
		}
		if (g_strcmp0(json_get_text(row, "kind"), "removed") != 0)
			previous = row;
	}
	if (!best)
		return;

	g_autoptr(ShortNames) texts = listing_short_texts(rows);
	g_string_append_printf(text, "The hottest new instruction is `%s`",
			       short_names_get(texts, new_text_of(best)));
	if (new_text_of(before_best))
		g_string_append_printf(text, ", just after `%s`",
				       short_names_get(texts, new_text_of(before_best)));
	g_string_append_printf(text, ", with %.1f samples a run; the function gained %.1f.",
			       growth_of(best), gained);
}

char *phrase_growth(const ReportFinding *finding)
{
	const json_t *annotation = json_object_get(finding->why, "annotation");
	const json_t *rows = json_object_get(annotation, "rows");
	double gained = growth_of(annotation);
	GString *text = g_string_new(NULL);

	if (gained > 0) {
		append_line_of_growth(text, rows, gained);
		append_hottest_change(text, rows, gained);
	}
	g_strchomp(text->str);
	return g_string_free(text, text->len == 0);
}

static double total_of(const ReportFinding *finding, const char *name, size_t side)
{
	const json_t *pair = json_object_get(json_object_get(finding->why, "totals"), name);

	return json_number_value(json_array_get(pair, side));
}

char *phrase_spread(const ReportFinding *finding)
{
	const json_t *function, *largest = NULL;
	double added = total_of(finding, "samples", 1) - total_of(finding, "samples", 0), most = 0;
	size_t i;

	json_array_foreach (json_object_get(finding->why, "functions"), i, function) {
		double growth =
			json_get_number(function, "after") - json_get_number(function, "before");

		if (growth > most) {
			most = growth;
			largest = function;
		}
	}
	if (!largest || !(added > 0))
		return NULL;

	g_autofree char *name = name_shorten(json_get_text(largest, "name"));
	if (most > added / 2)
		return g_strdup_printf("Most of the added samples are in %s.", name);
	return g_strdup_printf(
		"No one function explains it: %s has the most of the added samples, %.0f%%.", name,
		100 * most / added);
}

char *phrase_counters(const ReportFinding *finding)
{
	double instructions[2], cycles[2];

	for (size_t side = 0; side < 2; side++) {
		instructions[side] = total_of(finding, "instructions", side);
		cycles[side] = total_of(finding, "cycles", side);
		if (instructions[side] <= 0 || cycles[side] <= 0)
			return NULL;
	}
	/* Counters cover the whole benchmark, so set them against the function's share of it. */
	double extra_time = (finding->after - finding->before) / total_of(finding, "samples", 0);
	double extra_work = instructions[1] / instructions[0] - 1;
	if (!isfinite(extra_time) || extra_time <= 0)
		extra_time = finding->benchmark_change.change;

	const char *reading = "both more instructions and slower ones";
	if (extra_work >= extra_time * 2 / 3)
		reading = "more instructions, not slower ones";
	else if (extra_work <= extra_time / 4)
		reading = "slower instructions, not more of them";

	g_autofree char *time = format_percent(extra_time);
	return g_strdup_printf(
		"The counters point to %s: the whole benchmark executes %+.2f%% "
		"instructions (%.4g to %.4g a run, at %.2f then %.2f a cycle), where "
		"this finding accounts for %s of its time.",
		reading, extra_work * 100, instructions[0], instructions[1],
		instructions[0] / cycles[0], instructions[1] / cycles[1], time);
}

char *phrase_caller(const ReportFinding *finding)
{
	const json_t *callers = json_object_get(finding->why, "callers"), *caller;
	double before = 0, after = 0;
	size_t i;

	json_array_foreach (callers, i, caller) {
		before += json_get_number(caller, "before");
		after += json_get_number(caller, "after");
	}
	caller = json_array_get(callers, 0);
	if (!caller || !(before > 0) || !(after > before))
		return NULL;

	g_autofree char *name = name_shorten(json_get_text(caller, "name"));
	if (json_array_size(callers) == 1)
		return g_strdup_printf("All its samples come from calls by %s.", name);

	double old_cost = json_get_number(caller, "before");
	double new_cost = json_get_number(caller, "after");
	/* A few points either way are sampling noise. */
	if (new_cost / after - old_cost / before < 0.03)
		return g_strdup(
			"Its callers' shares hardly changed: it costs more for all of them.");
	return g_strdup_printf("The caller whose share grew is %s: from %.0f%% to %.0f%% of the "
			       "samples in %s.",
			       name, 100 * old_cost / before, 100 * new_cost / after,
			       finding->short_function);
}
