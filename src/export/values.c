#include "export/values.h"

#include "export/csv.h"
#include "report/quantity.h"
#include "sys/array.h"

#include <math.h>

static void add_value(Csv *csv, const MeasuredPoint *point, const MeasuredRun *run,
		      const ValueRow *row)
{
	const Quantity *quantity = &row->quantity;

	csv_text(csv, point->job);
	csv_text(csv, point->sha);
	csv_time(csv, point->committed_at);
	csv_text(csv, run->benchmark);
	csv_text(csv, run->board);
	csv_number(csv, (double)run->id);
	csv_time(csv, run->ran_at);
	csv_text(csv, quantity_key(quantity));
	csv_text(csv, quantity->score);
	csv_number(csv, row->value);
	csv_text(csv, quantity_unit(quantity));
	csv_text(csv, quantity->higher_is_better ? "higher" : "lower");
	csv_text(csv, quantity->is_per_work ? "true" : "false");
	csv_number(csv, run->work > 0 ? run->work / run->repeat : NAN);
	csv_end_row(csv);
}

static void add_run(Csv *csv, Store *store, const MeasuredPoint *point, const MeasuredRun *run)
{
	g_autoptr(Arena) arena = arena_new();
	size_t count;
	const ValueRow *values = store_run_values(store, arena, run->id, &count);

	for (size_t i = 0; i < count; i++)
		add_value(csv, point, run, &values[i]);
}

bool export_values_csv(const Selection *selection, FILE *out, GError **error)
{
	static const char header[] = "job,commit,committed,benchmark,board,run,ran,metric,score,"
				     "value,unit,better,per_work,work\r\n";
	g_autoptr(Arena) arena = arena_new();
	g_autoptr(GString) rows = g_string_new(NULL);
	size_t point_count, count;
	const MeasuredPoint *points =
		selection_points(selection, arena, false, &point_count, error);
	bool is_empty = true;

	if (!points)
		return false;
	for (size_t i = 0; i < point_count && !ferror(out); i++) {
		g_autoptr(Arena) texts = arena_new();
		const MeasuredRun *runs = store_runs_at(selection->store, texts, points[i].id,
							&selection->filter, &count);

		for (const MeasuredRun *run = runs; run < ARRAY_END(runs, count); run++)
			if (run->outcome == SEARCH_RAN)
				add_run(&(Csv){rows}, selection->store, &points[i], run);
		fprintf(out, "%s%s", is_empty && rows->len ? header : "", rows->str);
		is_empty &= !rows->len;
		g_string_truncate(rows, 0);
	}
	if (!store_check(selection->store, error))
		return false;
	return !is_empty || error_set(error, "no stored run that matches has values; check the "
					     "names given");
}
