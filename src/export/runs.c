#include "export/runs.h"

#include "export/csv.h"
#include "profile/summary.h"
#include "report/quantity.h"
#include "sys/array.h"

#include <math.h>

#define RUN_HEADINGS "job,commit,committed,benchmark,board,run,ran,"

/* Its `csv` starts with the headings, which so are written only if a row is. */
typedef struct {
	const Selection *selection;
	Csv csv;
	FILE *out;
} Sheet;

static void start_row(Csv *csv, const MeasuredPoint *point, const MeasuredRun *run)
{
	csv_text(csv, point->job);
	csv_text(csv, point->sha);
	csv_time(csv, point->committed_at);
	csv_text(csv, run->benchmark);
	csv_text(csv, run->board);
	csv_number(csv, (double)run->id);
	csv_time(csv, run->ran_at);
}

static void write_row(Sheet *sheet)
{
	csv_end_row(&sheet->csv);
	fputs(sheet->csv.out->str, sheet->out);
	g_string_truncate(sheet->csv.out, 0);
}

static void write_counts(Sheet *sheet, const MeasuredPoint *point)
{
	g_autoptr(Query) query =
		store_counts_at(sheet->selection->store, point->id, &sheet->selection->filter);
	Csv *csv = &sheet->csv;

	while (query_next(query)) {
		g_autoptr(Arena) arena = arena_new();
		MeasuredCount count;

		query_record(query, arena, RECORD(MeasuredCount), &count);
		start_row(csv, point,
			  &(MeasuredRun){count.run, count.ran_at, count.benchmark, count.board});
		csv_text(csv, count.event);
		csv_text(csv, count.function);
		csv_text(csv, count.object);
		csv_number(csv, count.samples);
		csv_number(csv, count.share);
		csv_number(csv, count.seconds);
		write_row(sheet);
	}
}

static void write_value(Sheet *sheet, const MeasuredPoint *point, const MeasuredRun *run,
			const ValueRow *row)
{
	const Quantity *quantity = &row->quantity;
	Csv *csv = &sheet->csv;

	start_row(csv, point, run);
	csv_text(csv, quantity_key(quantity));
	csv_text(csv, quantity->score);
	csv_number(csv, row->value);
	csv_text(csv, quantity_unit(quantity));
	csv_text(csv, quantity->higher_is_better ? "higher" : "lower");
	csv_text(csv, quantity->is_per_work ? "true" : "false");
	csv_number(csv, run->work > 0 ? run->work / run->repeat : NAN);
	write_row(sheet);
}

static void write_values(Sheet *sheet, const MeasuredPoint *point)
{
	g_autoptr(Arena) arena = arena_new();
	Store *store = sheet->selection->store;
	size_t run_count, count;
	const MeasuredRun *runs =
		store_runs_at(store, arena, point->id, &sheet->selection->filter, &run_count);

	for (const MeasuredRun *run = runs; run < ARRAY_END(runs, run_count); run++) {
		const ValueRow *values = store_run_values(store, arena, run->id, &count);

		for (size_t i = 0; run->outcome == SEARCH_RAN && i < count; i++)
			write_value(sheet, point, run, &values[i]);
	}
}

static bool write_sheet(const Selection *selection, FILE *out, const char *headings,
			void (*write_point)(Sheet *sheet, const MeasuredPoint *point),
			const char *if_none, GError **error)
{
	g_autoptr(Arena) arena = arena_new();
	g_autoptr(GString) unwritten = g_string_new(headings);
	Sheet sheet = {selection, {unwritten}, out};
	size_t count;
	const MeasuredPoint *points = selection_points(selection, arena, false, &count, error);

	if (!points)
		return false;
	for (size_t i = 0; i < count && !ferror(out); i++)
		write_point(&sheet, &points[i]);
	return store_check(selection->store, error) &&
	       (!unwritten->len || error_set(error, "%s; check the names given", if_none));
}

bool export_counts_csv(const Selection *selection, FILE *out, GError **error)
{
	return write_sheet(selection, out,
			   RUN_HEADINGS "event,function,object,samples,share,seconds\r\n",
			   write_counts, "no stored run matches", error);
}

bool export_values_csv(const Selection *selection, FILE *out, GError **error)
{
	return write_sheet(selection, out,
			   RUN_HEADINGS "metric,score,value,unit,better,per_work,work\r\n",
			   write_values, "no stored run that matches has values", error);
}

char *export_profile_csv(const Profile *profile, const ProfileEvent *event)
{
	g_autoptr(Summary) summary = summary_new(profile, event, SUMMARY_BY_SYMBOL);
	Csv csv = {g_string_new("event,function,object,samples,share,inclusive_share\r\n")};

	for (unsigned i = 0; i < summary->functions->len; i++) {
		const SummaryFunction *function = summary->functions->pdata[i];

		csv_text(&csv, event->name);
		csv_text(&csv, function->name);
		csv_text(&csv, function->object);
		csv_number(&csv, event->quality == PROFILE_SAMPLES_UNKNOWN
					 ? NAN
					 : (double)function->self.samples);
		csv_number(&csv, summary_share(summary, function->self));
		csv_number(&csv, summary_share(summary, function->inclusive));
		csv_end_row(&csv);
	}
	return g_string_free(csv.out, FALSE);
}
