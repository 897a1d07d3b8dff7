#include "export/counts.h"

#include "export/csv.h"
#include "profile/summary.h"

#include <math.h>

static void add_count(Csv *csv, const MeasuredPoint *point, const MeasuredCount *count)
{
	csv_text(csv, point->job);
	csv_text(csv, point->sha);
	csv_time(csv, point->committed_at);
	csv_text(csv, count->benchmark);
	csv_text(csv, count->board);
	csv_number(csv, (double)count->run);
	csv_time(csv, count->ran_at);
	csv_text(csv, count->event);
	csv_text(csv, count->function);
	csv_text(csv, count->object);
	csv_number(csv, count->samples);
	csv_number(csv, count->share);
	csv_number(csv, count->seconds);
	csv_end_row(csv);
}

bool export_counts_csv(const Selection *selection, FILE *out, GError **error)
{
	g_autoptr(Arena) arena = arena_new();
	size_t point_count;
	const MeasuredPoint *points =
		selection_points(selection, arena, false, &point_count, error);
	g_autoptr(GString) row =
		g_string_new("job,commit,committed,benchmark,board,run,ran,event,function,object,"
			     "samples,share,seconds\r\n");
	Csv csv = {row};

	if (!points)
		return false;
	for (size_t i = 0; i < point_count && !ferror(out); i++) {
		g_autoptr(Query) query =
			store_counts_at(selection->store, points[i].id, &selection->filter);

		while (query_next(query)) {
			g_autoptr(Arena) texts = arena_new();
			MeasuredCount count;

			query_record(query, texts, RECORD(MeasuredCount), &count);
			add_count(&csv, &points[i], &count);
			fputs(row->str, out);
			g_string_truncate(row, 0);
		}
	}
	if (!store_check(selection->store, error))
		return false;
	return !row->len || error_set(error, "no stored run matches; check the names given");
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
