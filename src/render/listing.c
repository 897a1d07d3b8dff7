#include "render/listing.h"

#include "sys/text.h"

#include <math.h>

enum { LONGEST_SOURCE = 200 };

char *listing_source(const json_t *line)
{
	const char *file = json_get_text(line, "file"), *source = json_get_text(line, "source");
	const json_t *frame;
	size_t i;

	if (!file)
		return NULL;

	g_autoptr(GString) text = g_string_new(NULL);
	g_string_printf(text, "%s:%lld", file, (long long)json_get_integer(line, "line"));
	if (source)
		g_string_append_printf(text, "  %s", source);
	json_array_foreach (json_object_get(line, "inlined"), i, frame) {
		g_autofree char *function = name_shorten(json_get_text(frame, "function"));
		const char *caller_file = json_get_text(frame, "file");

		g_string_append_printf(text, "  (in %s, inlined at %s:%lld)",
				       function ? function : "?", caller_file ? caller_file : "?",
				       (long long)json_get_integer(frame, "line"));
	}
	return text_clean_line(text->str, LONGEST_SOURCE);
}

char *listing_samples(double samples)
{
	return samples >= 0.05 ? g_strdup_printf("%.1f", samples) : g_strdup("");
}

static void append_line(GString *out, char mark, double before, double after, const char *text)
{
	g_autofree char *left = listing_samples(before);
	g_autofree char *right = listing_samples(after);
	g_autofree char *clean = text_clean_line(text ? text : "", 0);

	g_string_append_printf(out, "%c %7s %7s    %s\n", mark, left, right, clean);
}

static void append_context(GString *out, const json_t *line, char **last_source)
{
	const char *label = json_get_text(line, "label");
	char *source = listing_source(line);

	if (label) {
		g_autofree char *clean = text_clean_line(label, 0);

		g_string_append_printf(out, "%19s%s:\n", "", clean);
	}
	if (source && g_strcmp0(source, *last_source) != 0)
		g_string_append_printf(out, "%21s; %s\n", "", source);
	g_free(*last_source);
	*last_source = source;
}

ShortNames *listing_short_texts(const json_t *rows)
{
	ShortNames *texts = short_names_new(SHORTEN_LINES);
	const json_t *row;
	size_t i;

	json_array_foreach (rows, i, row) {
		short_names_add(texts, json_get_text(json_object_get(row, "before"), "text"));
		short_names_add(texts, json_get_text(json_object_get(row, "after"), "text"));
	}
	return texts;
}

static bool is_kind(const json_t *row, const char *kind)
{
	return g_strcmp0(json_get_text(row, "kind"), kind) == 0;
}

static void append_row(GString *out, const json_t *row, ShortNames *texts, char **last_source)
{
	const json_t *before = json_object_get(row, "before");
	const json_t *after = json_object_get(row, "after");
	const char *old_text = short_names_get(texts, json_get_text(before, "text"));
	const char *new_text = short_names_get(texts, json_get_text(after, "text"));

	append_context(out, json_is_object(after) ? after : before, last_source);
	if (is_kind(row, "same")) {
		append_line(out, ' ', json_get_number(before, "samples"),
			    json_get_number(after, "samples"), new_text);
		return;
	}
	if (json_is_object(before))
		append_line(out, '-', json_get_number(before, "samples"), 0, old_text);
	if (json_is_object(after))
		append_line(out, '+', 0, json_get_number(after, "samples"), new_text);
}

/* Instructions that are not shown. */
typedef struct {
	long long count;
	double before, after;
} Gap;

static Gap gap_of(const json_t *row)
{
	if (is_kind(row, "skipped"))
		return (Gap){json_get_integer(row, "count"),
			     fmax(json_get_number(row, "before_samples"), 0),
			     fmax(json_get_number(row, "after_samples"), 0)};
	return (Gap){1, fmax(json_get_number(json_object_get(row, "before"), "samples"), 0),
		     fmax(json_get_number(json_object_get(row, "after"), "samples"), 0)};
}

static void close_gap(GString *out, Gap *gap)
{
	g_autofree char *text = g_strdup_printf("... %lld more", gap->count);

	if (gap->count)
		append_line(out, ' ', gap->before, gap->after, text);
	*gap = (Gap){0};
}

/* Samples, and one more for differing. Those of its neighbours count half, as samples skid. */
static double interest_of(const json_t *rows, size_t index)
{
	double interest = 0;

	for (size_t i = index ? index - 1 : 0; i <= index + 1 && i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);
		Gap own = gap_of(row);

		if (!is_kind(row, "skipped"))
			interest += (own.before + own.after + !is_kind(row, "same")) *
				    (i == index ? 1 : 0.5);
	}
	return interest;
}

static bool is_among_best(const double *interests, size_t count, size_t index, size_t most)
{
	size_t better = 0;

	for (size_t i = 0; i < count; i++)
		better += interests[i] > interests[index] ||
			  (interests[i] == interests[index] && i < index);
	return better < most;
}

char *listing_to_diff(const json_t *annotation, size_t most)
{
	bool has_samples = json_get_number(json_object_get(annotation, "before"), "samples") > 0 ||
			   json_get_number(json_object_get(annotation, "after"), "samples") > 0;
	const json_t *rows = json_object_get(annotation, "rows");
	size_t count = json_array_size(rows);
	g_autofree char *name = name_shorten(json_get_text(annotation, "function"));
	g_autofree char *function = text_clean_line(name, 0);
	g_autoptr(ShortNames) texts = listing_short_texts(rows);
	g_autofree double *interests = g_new(double, count);
	GString *out = g_string_new(NULL);
	g_autofree char *last_source = NULL;
	Gap gap = {0};

	g_string_printf(out, has_samples ? "@@ before   after    samples a run in %s\n" : "@@ %s\n",
			function);
	for (size_t i = 0; i < count; i++)
		interests[i] = interest_of(rows, i);
	for (size_t i = 0; i < count; i++) {
		const json_t *row = json_array_get(rows, i);
		Gap own = gap_of(row);

		if (is_kind(row, "skipped") || !is_among_best(interests, count, i, most)) {
			gap = (Gap){gap.count + own.count, gap.before + own.before,
				    gap.after + own.after};
			continue;
		}
		close_gap(out, &gap);
		append_row(out, row, texts, &last_source);
	}
	close_gap(out, &gap);
	return g_string_free(out, FALSE);
}
