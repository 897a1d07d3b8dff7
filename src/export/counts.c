#include "export/counts.h"

#include "export/csv.h"
#include "profile/summary.h"

#include <math.h>

static void add_count(Csv *csv, const json_t *point, Query *count)
{
	csv_text(csv, json_get_text(point, "job"));
	csv_text(csv, json_get_text(point, "sha"));
	csv_time(csv, json_get_integer(point, "committed_at"));
	csv_text(csv, query_text(count, COUNT_BENCHMARK));
	csv_text(csv, query_text(count, COUNT_BOARD));
	csv_number(csv, query_real(count, COUNT_RUN));
	csv_time(csv, query_int(count, COUNT_RAN_AT));
	csv_text(csv, query_text(count, COUNT_EVENT));
	csv_text(csv, query_text(count, COUNT_FUNCTION));
	csv_text(csv, query_text(count, COUNT_OBJECT));
	csv_number(csv, query_real(count, COUNT_SAMPLES));
	csv_number(csv, query_real(count, COUNT_SHARE));
	csv_number(csv, query_real(count, COUNT_SECONDS));
	csv_end_row(csv);
}

bool export_counts_csv(const Selection *selection, FILE *out, GError **error)
{
	g_autoptr(json_t) points = selection_points(selection, error);
	g_autoptr(GString) row =
		g_string_new("job,commit,committed,benchmark,board,run,ran,event,function,object,"
			     "samples,share,seconds\r\n");
	Csv csv = {row};

	if (!points)
		return false;
	for (size_t i = 0; i < json_array_size(points) && !ferror(out); i++) {
		const json_t *point = json_array_get(points, i);
		g_autoptr(Query) count = store_counts_at(
			selection->store, json_get_integer(point, "id"), &selection->filter);

		while (query_next(count)) {
			add_count(&csv, point, count);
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
