#include "render/top.h"

#include "render/number.h"

#include <inttypes.h>
#include <string.h>

enum { OBJECTS_SHOWN = 5 };

static bool knows_samples(const Summary *summary)
{
	return summary->event->quality != PROFILE_SAMPLES_UNKNOWN;
}

static bool shows_inclusive(const Summary *summary, const TopView *view)
{
	return (view->inclusive || view->function) &&
	       (summary->event->has_chains || summary->event->inclusive);
}

static bool names_objects(const Summary *summary)
{
	const SummaryObject *first = summary->objects->len > 0 ? summary->objects->pdata[0] : NULL;
	return summary->objects->len > 1 || (first && first->name[0]);
}

/* A report sorted by object says nothing about functions. */
static bool lists_functions(const Summary *summary)
{
	const GPtrArray *locations = summary->profile->locations;

	for (unsigned i = 0; i < locations->len; i++) {
		const ProfileLocation *location = locations->pdata[i];

		if (location->function->name || location->offset != PROFILE_NO_OFFSET)
			return true;
	}
	return !names_objects(summary);
}

static bool is_wanted(const SummaryFunction *row, const char *name)
{
	g_autofree char *shown = strstr(name, "...") ? name_shorten(row->name) : NULL;

	return g_strcmp0(row->symbol, name) == 0 || g_strcmp0(shown, name) == 0 ||
	       (g_str_has_prefix(row->name, name) && strchr("( ", row->name[strlen(name)]));
}

/* What runs for memcpy is a routine such as __memcpy_generic, chosen for the processor. */
static bool implements(const SummaryFunction *row, const char *name)
{
	g_autofree char *prefix = g_strconcat("__", name, "_", NULL);

	return row->name && g_str_has_prefix(row->name, prefix);
}

static int compare_inclusive(const void *first, const void *second)
{
	const SummaryFunction *a = *(void *const *)first, *b = *(void *const *)second;
	return (a->inclusive.weight < b->inclusive.weight) -
	       (a->inclusive.weight > b->inclusive.weight);
}

static GPtrArray *choose_rows(const Summary *summary, const TopView *view)
{
	GPtrArray *rows = g_ptr_array_new();
	unsigned count = lists_functions(summary) ? summary->functions->len : 0;

	for (unsigned i = 0; i < count; i++) {
		SummaryFunction *row = summary->functions->pdata[i];
		bool has_cost = row->self.weight > 0 || row->self.samples > 0;

		if (view->function
			    ? is_wanted(row, view->function) || implements(row, view->function)
			    : has_cost || view->inclusive)
			g_ptr_array_add(rows, row);
	}
	if (view->inclusive)
		g_ptr_array_sort(rows, compare_inclusive);
	return rows;
}

static unsigned limited(unsigned count, unsigned limit)
{
	return limit > 0 ? MIN(count, limit) : count;
}

bool top_finds_function(const Summary *summary, const TopView *view)
{
	g_autoptr(GPtrArray) rows = choose_rows(summary, view);
	return rows->len > 0;
}

static json_t *samples_to_json(const Summary *summary, ProfileCost cost)
{
	return knows_samples(summary) ? json_integer((json_int_t)MIN(cost.samples, INT64_MAX))
				      : json_null();
}

static json_t *cost_to_json(const Summary *summary, const char *name, const char *object,
			    ProfileCost cost)
{
	json_t *entry = json_pack("{s:o}", "name", json_text(name));

	if (object)
		json_object_set_new(entry, "object", json_text(object[0] ? object : NULL));
	json_object_set_new(entry, "samples", samples_to_json(summary, cost));
	json_object_set_new(entry, "share", json_real(summary_share(summary, cost)));
	json_object_set_new(entry, "weight", json_integer((json_int_t)MIN(cost.weight, INT64_MAX)));
	return entry;
}

static json_t *callers_to_json(const Summary *summary, const SummaryFunction *row)
{
	g_autoptr(GArray) calls = summary_calls(summary, row);
	json_t *callers = json_array();

	for (unsigned i = 0; i < calls->len; i++) {
		const SummaryCall *call = &g_array_index(calls, SummaryCall, i);
		json_t *entry =
			cost_to_json(summary, call->caller->name, call->caller->object, call->self);

		json_object_set_new(entry, "inclusive_share",
				    json_real(summary_share(summary, call->inclusive)));
		json_array_append_new(callers, entry);
	}
	return callers;
}

static json_t *function_to_json(const Summary *summary, const SummaryFunction *row,
				const TopView *view)
{
	json_t *entry = cost_to_json(summary, row->name, row->object, row->self);

	if (row->symbol && !g_str_equal(row->symbol, row->name))
		json_object_set_new(entry, "symbol", json_text(row->symbol));
	if (row->has_namesake && row->note)
		json_object_set_new(entry, "note", json_text(row->note));
	if (shows_inclusive(summary, view))
		json_object_set_new(entry, "inclusive_share",
				    json_real(summary_share(summary, row->inclusive)));
	if (view->function)
		json_object_set_new(entry, "callers", callers_to_json(summary, row));
	return entry;
}

json_t *top_to_json(const Summary *summary, const TopView *view)
{
	const ProfileEvent *event = summary->event;
	g_autoptr(GPtrArray) rows = choose_rows(summary, view);
	json_t *objects = json_array(), *functions = json_array();

	for (unsigned i = 0; i < summary->objects->len; i++) {
		const SummaryObject *object = summary->objects->pdata[i];

		if (object->name[0])
			json_array_append_new(
				objects, cost_to_json(summary, object->name, NULL, object->self));
	}
	for (unsigned i = 0; i < limited(rows->len, view->limit); i++)
		json_array_append_new(functions, function_to_json(summary, rows->pdata[i], view));
	return json_pack("{s:o, s:o, s:b, s:I, s:o, s:o}", "event", json_text(event->name),
			 "samples", samples_to_json(summary, event->total), "estimated",
			 event->quality == PROFILE_SAMPLES_ESTIMATED, "weight",
			 (json_int_t)MIN(event->total.weight, INT64_MAX), "objects", objects,
			 "functions", functions);
}

static void add_share(Table *table, const Summary *summary, ProfileCost cost)
{
	table_take(table, CELL_NUMBER,
		   g_strdup_printf("%.2f%%", 100 * summary_share(summary, cost)));
}

static void add_samples(Table *table, const Summary *summary, ProfileCost cost)
{
	bool estimated = summary->event->quality == PROFILE_SAMPLES_ESTIMATED;

	if (knows_samples(summary))
		table_take(table, CELL_NUMBER,
			   g_strdup_printf("%s%" PRIu64, estimated ? "~" : "", cost.samples));
}

static char *describe(const SummaryFunction *row)
{
	if (!row->has_namesake)
		return g_strdup(row->name);
	if (row->note)
		return g_strdup_printf("%s  (%s)", row->name, row->note);
	return g_strdup_printf("%s  (one of several)", row->name);
}

/* The name comes last, since one of C++ can fill several lines. */
static Table *new_function_table(const Summary *summary, const TopView *view)
{
	const char *headings[6] = {"Self"};
	unsigned count = 1;

	if (knows_samples(summary))
		headings[count++] = "Samples";
	if (shows_inclusive(summary, view))
		headings[count++] = "Inclusive";
	if (names_objects(summary))
		headings[count++] = "Object";
	headings[count] = view->function ? "When called by" : "Function";
	return table_new(headings);
}

static void add_function(Table *table, const Summary *summary, const TopView *view,
			 const SummaryFunction *row, ProfileCost self, ProfileCost inclusive)
{
	table_start_row(table);
	add_share(table, summary, self);
	add_samples(table, summary, self);
	if (shows_inclusive(summary, view))
		add_share(table, summary, inclusive);
	if (names_objects(summary))
		table_add(table, CELL_CODE, row->object);
	table_take(table, CELL_SYMBOL, describe(row));
}

static void write_functions(Document *document, const Summary *summary, const GPtrArray *rows,
			    const TopView *view)
{
	g_autoptr(Table) table = new_function_table(summary, view);
	unsigned shown = limited(rows->len, view->limit);

	for (unsigned i = 0; i < shown; i++) {
		const SummaryFunction *row = rows->pdata[i];
		add_function(table, summary, view, row, row->self, row->inclusive);
	}
	if (shown > 0)
		document->format->table(document, table);
	if (shown < rows->len)
		document_take_paragraph(
			document,
			g_strdup_printf(
				"%u more: --limit 0 lists all. See also --inclusive and --callers.",
				rows->len - shown));
}

static void write_callers(Document *document, const Summary *summary, const SummaryFunction *row,
			  const TopView *view)
{
	g_autoptr(GArray) calls = summary_calls(summary, row);
	g_autoptr(Table) table = new_function_table(summary, view);
	g_autofree char *name = describe(row);

	document_take_paragraph(document,
				g_strdup_printf("%s takes %.2f%%, and %.2f%% with its callees.%s",
						name, 100 * summary_share(summary, row->self),
						100 * summary_share(summary, row->inclusive),
						calls->len > 0 ? "" : " No caller was recorded."));
	for (unsigned i = 0; i < limited(calls->len, view->limit); i++) {
		const SummaryCall *call = &g_array_index(calls, SummaryCall, i);
		add_function(table, summary, view, call->caller, call->self, call->inclusive);
	}
	if (calls->len > 0)
		document->format->table(document, table);
}

static void write_objects(Document *document, const Summary *summary, unsigned limit)
{
	const char *const with_samples[] = {"Self", "Samples", "Object", NULL};
	const char *const without[] = {"Self", "Object", NULL};
	g_autoptr(Table) table = table_new(knows_samples(summary) ? with_samples : without);

	for (unsigned i = 0; i < limited(summary->objects->len, limit); i++) {
		const SummaryObject *object = summary->objects->pdata[i];

		table_start_row(table);
		add_share(table, summary, object->self);
		add_samples(table, summary, object->self);
		table_add(table, CELL_CODE, object->name[0] ? object->name : "(not named)");
	}
	document->format->table(document, table);
}

static void write_heading(Document *document, const Summary *summary)
{
	const ProfileEvent *event = summary->event;
	g_autofree char *count = format_count(event->total.samples, "sample");
	g_autoptr(GString) text = g_string_new(knows_samples(summary) ? count : "Samples");

	if (!g_str_equal(event->name, "samples"))
		g_string_append_printf(text, " of %s", event->name);
	if (event->quality == PROFILE_SAMPLES_ESTIMATED)
		g_string_append(text, " (~: estimated, as the file does not count them)");
	else if (!knows_samples(summary))
		g_string_append(text, " (the file does not say how many)");
	document->format->heading(document, text->str);
}

void top_write(Document *document, const Summary *summary, const TopView *view)
{
	g_autoptr(GPtrArray) rows = choose_rows(summary, view);
	double omitted = summary_share(summary, summary->event->omitted);

	write_heading(document, summary);
	if (view->function) {
		for (unsigned i = 0; i < rows->len; i++)
			write_callers(document, summary, rows->pdata[i], view);
		return;
	}
	write_functions(document, summary, rows, view);
	if (rows->len == 0 || summary->objects->len > 1)
		write_objects(document, summary,
			      rows->len > 0 && view->limit ? OBJECTS_SHOWN : view->limit);
	if (omitted >= 0.005)
		document_take_paragraph(
			document,
			g_strdup_printf("%.1f%% is in no row of the file.", 100 * omitted));
}
