#include "web/comparison.h"

#include "render/diff.h"
#include "report/diff_runs.h"
#include "report/quantity.h"
#include "store/browse.h"
#include "store/history.h"
#include "sys/array.h"

/* A run of a large benchmark has thousands of counts. */
enum { MOST_COMPARISONS = 6, MOST_RUNS = 20, MOST_PAIRS = 100 };

static Thresholds thresholds_of(const Job *job)
{
	if (!job)
		return THRESHOLDS_DEFAULT;
	return (Thresholds){job->thresholds.hot, job->thresholds.function,
			    job->thresholds.benchmark};
}

typedef struct {
	Page *page;
	const ComparisonQuery *query;
	json_t *comparisons, *values;
} Comparer;

static bool compare_set(Comparer *comparer, DiffSet *set)
{
	Page *page = comparer->page;
	unsigned most = set->paired ? MOST_PAIRS : MOST_RUNS;

	if (json_array_size(comparer->comparisons) == MOST_COMPARISONS)
		return false;
	for (int side = 0; side < 2; side++)
		g_ptr_array_set_size(set->runs[side], (int)MIN(set->runs[side]->len, most));

	Diff *diff = diff_runs_compare(page->store, set,
				       thresholds_of(page_job(page, comparer->query->job)), NULL);
	if (!diff)
		return false;
	json_array_append_new(comparer->comparisons, diff_to_json(diff, false));
	diff_free(diff);
	return true;
}

static GPtrArray *list_runs(const Comparer *comparer, const char *benchmark, int64_t point)
{
	GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)diff_run_free);
	const MeasuredFilter filter = {.benchmark = benchmark, .board = comparer->query->board};

	diff_runs_add_point(runs, comparer->page->store, point, &filter, NULL);
	return runs;
}

/* Gives the benchmark's "result". */
static const char *compare_runs_of(Comparer *comparer, const char *benchmark)
{
	g_autoptr(GPtrArray) before = list_runs(comparer, benchmark, comparer->query->before);
	g_autoptr(GPtrArray) after = list_runs(comparer, benchmark, comparer->query->after);
	g_autoptr(GPtrArray) sets = diff_runs_match((GPtrArray *[]){before, after}, true);
	bool compared = false;

	if (before->len == 0 || after->len == 0)
		return "not_run";
	for (unsigned i = 0; i < sets->len; i++)
		compared |= compare_set(comparer, sets->pdata[i]);
	if (compared)
		return "compared";
	return sets->len ? "left_out" : "not_comparable";
}

static void compare_values(Comparer *comparer, const char *benchmark, const HistoryPlace places[2])
{
	Page *page = comparer->page;
	size_t old_count, new_count;
	const HistoryCost *olds =
		store_history_values(page->store, page->arena, &places[0], NULL, &old_count);
	const HistoryCost *news =
		store_history_values(page->store, page->arena, &places[1], NULL, &new_count);

	for (const HistoryCost *new = news; new < ARRAY_END(news, new_count); new ++) {
		for (const HistoryCost *old = olds; old < ARRAY_END(olds, old_count); old++) {
			if (!metric_find(new->quantity.metric) ||
			    !g_str_equal(old->board, new->board) ||
			    !quantity_equal(&old->quantity, &new->quantity))
				continue;

			json_t *entry = quantity_to_json(&new->quantity);
			json_object_update_new(entry, json_pack("{s:s, s:s, s:o, s:o}", "benchmark",
								benchmark, "board", new->board,
								"before", json_finite(old->mean),
								"after", json_finite(new->mean)));
			json_array_append_new(comparer->values, entry);
		}
	}
}

static json_t *size_to_json(const HistoryBuild *build)
{
	return build && build->identity ? json_integer(build->code_size.value) : json_null();
}

static json_t *compare_benchmark(Comparer *comparer, const NamedRow *benchmark)
{
	const ComparisonQuery *query = comparer->query;
	const char *name = benchmark->name;
	int64_t id = benchmark->id;
	const HistoryPlace places[] = {{id, query->before, query->board},
				       {id, query->after, query->board}};
	Page *page = comparer->page;
	const HistoryBuild *before = store_history_build(page->store, page->arena, &places[0]);
	const HistoryBuild *after = store_history_build(page->store, page->arena, &places[1]);
	const char *result = "identical";

	if ((before && !before->identity) || (after && !after->identity))
		result = "build_failed";
	else if (query->before != query->after &&
		 (!before || !after || !g_str_equal(before->identity, after->identity)))
		result = compare_runs_of(comparer, name);
	if (!g_str_equal(result, "identical"))
		compare_values(comparer, name, places);
	return json_pack("{s:s, s:s, s:[oo]}", "name", name, "result", result, "code_size",
			 size_to_json(before), size_to_json(after));
}

json_t *comparison_load(Page *page, const ComparisonQuery *query)
{
	size_t count;
	const NamedRow *all = store_list_benchmarks(page->store, page->arena, query->job, &count);
	Comparer comparer = {page, query, json_array(), json_array()};
	json_t *benchmarks = json_array();

	for (size_t i = 0; i < count; i++)
		if (!query->benchmark || g_str_equal(query->benchmark, all[i].name))
			json_array_append_new(benchmarks, compare_benchmark(&comparer, &all[i]));
	return json_pack("{s:o, s:o, s:o}", "benchmarks", benchmarks, "values", comparer.values,
			 "comparisons", comparer.comparisons);
}
