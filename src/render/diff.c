#include "render/diff.h"

#include "render/number.h"

#include <math.h>

static const char *verdict_of(const DiffRow *row)
{
	static const char *const names[] = {
		[COMPARE_UNPROVEN] = "unproven", [COMPARE_SLOWER] = "slower",
		[COMPARE_FASTER] = "faster",     [COMPARE_APPEARED] = "new",
		[COMPARE_VANISHED] = "gone",
	};
	return row->took_over ? "moved" : names[row->comparison.verdict];
}

static bool has_ratio(const Difference *comparison)
{
	return comparison->before > 0 && comparison->after > 0;
}

static json_t *row_to_json(const Diff *diff, const DiffRow *row)
{
	const Difference *result = &row->comparison;
	bool ratio = has_ratio(result);
	json_t *entry = json_object();

	if (row->name)
		json_object_update_new(
			entry, json_pack("{s:o, s:o, s:b}", "name", json_text(row->name), "object",
					 json_text(*row->object ? row->object : NULL), "hot",
					 result->hot));
	json_object_update_new(
		entry,
		json_pack("{s:s, s:o, s:o, s:o, s:o}", "verdict", verdict_of(row), "before",
			  json_finite(diff->knows_samples ? result->before : NAN), "after",
			  json_finite(diff->knows_samples ? result->after : NAN), "change",
			  json_finite(ratio ? result->change : NAN), "interval",
			  ratio ? json_pack("[ff]", result->low, result->high) : json_null()));
	return entry;
}

json_t *diff_to_json(const Diff *diff, bool all)
{
	json_t *functions = json_array();

	for (unsigned i = 0; i < diff->rows->len; i++) {
		const DiffRow *row = &g_array_index(diff->rows, DiffRow, i);

		if (all || row->comparison.hot)
			json_array_append_new(functions, row_to_json(diff, row));
	}
	return json_pack(
		"{s:o, s:o, s:o, s:[ii], s:b, s:o, s:o}", "benchmark", json_text(diff->benchmark),
		"board", json_text(diff->board), "event", json_text(diff->event), "runs",
		(int)diff->runs_before, (int)diff->runs_after, "paired", diff->paired, "total",
		row_to_json(diff, &(DiffRow){.comparison = diff->total}), "functions", functions);
}

static char *phrase_cost(const Diff *diff, double cost)
{
	if (diff->knows_samples)
		return format_number(cost);
	return g_strdup_printf("%.1f%%", 100 * cost / diff->total.before);
}

static void add_row(Table *table, const Diff *diff, const DiffRow *row)
{
	const Difference *result = &row->comparison;
	bool ratio = has_ratio(result);

	table_start_row(table);
	table_take(table, CELL_NUMBER, phrase_cost(diff, result->before));
	table_take(table, CELL_NUMBER, phrase_cost(diff, result->after));
	table_take(table, CELL_NUMBER, ratio ? format_percent(result->change) : NULL);
	table_take(table, CELL_TEXT, ratio ? format_interval(result->low, result->high) : NULL);
	table_add(table, CELL_LABEL, result->verdict == COMPARE_UNPROVEN ? NULL : verdict_of(row));
	table_take(table, CELL_SYMBOL,
		   *row->object ? g_strdup_printf("%s (%s)", row->name, row->object)
				: g_strdup(row->name));
}

static void write_heading(Document *document, const Diff *diff)
{
	g_autofree char *before = format_count(diff->runs_before, "run");
	g_autoptr(GString) text = g_string_new(NULL);

	if (diff->benchmark)
		g_string_printf(text, "%s on %s, ", diff->benchmark, diff->board);
	g_string_append_printf(text, "%s: %s before, %u after", diff->event, before,
			       diff->runs_after);
	document->format->heading(document, text->str);
}

static const char *conclusion(const Diff *diff)
{
	if (diff_regressed(diff))
		return "What is marked slower passes its threshold, and by more than these runs "
		       "differ among themselves.";
	if (diff->runs_before + diff->runs_after == 2)
		return "One run a side proves little, so nothing is called slower or faster.";
	return "These runs show no regression.";
}

const char *diff_describe_pairing(bool paired)
{
	return paired ? "The runs are those that were made in pairs, back to back on one board."
		      : "The runs were not paired, so a change in the machine between the two "
			"sides would pass for a change in the program.";
}

void diff_write(Document *document, const Diff *diff, bool all)
{
	const char *const headings[] = {"Before", "After",    "Change", "99% interval",
					"",       "Function", NULL};
	g_autoptr(Table) table = table_new(headings);
	g_autofree char *note =
		g_strconcat(diff->knows_samples ? "Costs are samples a run. "
						: "Costs are parts of the whole before. ",
			    diff_describe_pairing(diff->paired), " ", conclusion(diff), NULL);

	add_row(table, diff, &(DiffRow){"(all)", "", diff->total});
	for (unsigned i = 0; i < diff->rows->len; i++) {
		const DiffRow *row = &g_array_index(diff->rows, DiffRow, i);

		if (all || row->comparison.hot)
			add_row(table, diff, row);
	}
	write_heading(document, diff);
	document->format->table(document, table);
	document->format->paragraph(document, note);
}
