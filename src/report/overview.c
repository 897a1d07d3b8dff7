#include "report/overview.h"

#include "job/timed.h"
#include "report/quantity.h"
#include "search/overview.h"

#include <math.h>

/* The scores of a benchmark come from the same runs. False if it has no such row. */
static bool change_in(const Overview *overview, const Metric *metric, SearchChange *change)
{
	g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(SearchChange));

	for (size_t i = 0; i < overview->metric_count; i++)
		if (g_str_equal(overview->metrics[i].quantity.metric, metric->name))
			g_array_append_val(rows, overview->metrics[i].change);
	if (rows->len)
		*change =
			search_geomean((const SearchChange *)(void *)rows->data, rows->len, false);
	return rows->len > 0;
}

static bool change_of(const ReportHunt *hunt, const ReportBenchmark *benchmark,
		      const Metric *metric, SearchChange *change)
{
	const Overview *overview = benchmark->overview;

	*change = (SearchChange){0};
	if (!overview || benchmark->ends.identical)
		return overview != NULL;
	if (metric)
		return change_in(overview, metric, change);
	return change_in(overview, &metric_score, change) ||
	       change_in(overview, hunt->metric, change);
}

Geomean overview_geomean(const ReportHunt *const *hunts, size_t count, const Metric *metric)
{
	g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(SearchChange));
	Geomean geomean = {{NAN, NAN, NAN}};

	for (size_t h = 0; h < count; h++) {
		for (size_t i = 0; i < hunts[h]->benchmark_count; i++) {
			const ReportBenchmark *benchmark = &hunts[h]->benchmarks[i];
			SearchChange change;

			if (is_timed_build(benchmark->name) != (metric == &metric_build_time))
				continue;
			if (change_of(hunts[h], benchmark, metric, &change))
				g_array_append_val(changes, change);
			else
				geomean.left_out++;
		}
	}
	geomean.count = changes->len;
	if (changes->len)
		geomean.change = search_geomean((const SearchChange *)(void *)changes->data,
						changes->len, true);
	return geomean;
}

void overview_add_geomean(json_t *entry, const ReportHunt *const *hunts, size_t count)
{
	if (!count || !hunts[0]->compares_ends)
		return;

	Geomean geomean = overview_geomean(hunts, count, NULL);
	json_t *member = json_pack("{s:i,s:i}", "benchmarks", (int)geomean.count, "left_out",
				   (int)geomean.left_out);

	json_object_set_new(entry, "geomean", change_add_to_json(member, geomean.change));
}

static json_t *metric_to_json(const OverviewMetric *row)
{
	json_t *entry = quantity_to_json(&row->quantity);

	json_object_update_new(entry,
			       json_pack("{s:f,s:f}", "before", row->before, "after", row->after));
	return change_add_to_json(entry, row->change);
}

static json_t *function_to_json(const OverviewFunction *function)
{
	json_t *entry = json_pack("{s:o,s:s,s:f,s:f}", "name", json_text(function->name), "code",
				  code_names[function->code], "before", function->before, "after",
				  function->after);
	bool has_ratio = function->before > 0 && function->after > 0;

	return change_add_to_json(entry,
				  has_ratio ? function->change : (SearchChange){NAN, NAN, NAN});
}

static json_t *changed_to_json(const OverviewFunction *function)
{
	return json_pack("{s:o,s:I,s:I}", "name", json_text(function->name), "size_before",
			 (json_int_t)function->before, "size_after", (json_int_t)function->after);
}

void overview_add_benchmark(json_t *entry, const ReportBenchmark *benchmark)
{
	const Overview *overview = benchmark->overview;

	if (!overview)
		return;

	json_t *rows = json_array(), *hot = json_array(), *changed = json_array();
	for (size_t i = 0; i < overview->metric_count; i++)
		json_array_append_new(rows, metric_to_json(&overview->metrics[i]));
	for (size_t i = 0; i < overview->hot_count; i++)
		json_array_append_new(hot, function_to_json(&overview->hot[i]));
	for (size_t i = 0; i < overview->changed_count; i++)
		json_array_append_new(changed, changed_to_json(&overview->changed[i]));
	json_object_update_new(entry,
			       json_pack("{s:o,s:o,s:o,s:i}", "metrics", rows, "functions", hot,
					 "changed_functions", changed, "changed_function_count",
					 overview->changed_in_all));
}
