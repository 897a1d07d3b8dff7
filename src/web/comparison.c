#include "web/comparison.h"

#include "render/diff.h"
#include "report/diff_runs.h"
#include "store/browse.h"
#include "store/history.h"
#include "web/parts.h"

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
	json_t *comparisons;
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

static json_t *compare_benchmark(Comparer *comparer, const json_t *benchmark)
{
	const ComparisonQuery *query = comparer->query;
	const char *name = json_get_text(benchmark, "name");
	int64_t id = json_get_integer(benchmark, "id");
	const HistoryPlace places[] = {{id, query->before, query->board},
				       {id, query->after, query->board}};
	g_autoptr(json_t) before = store_history_build(comparer->page->store, &places[0]);
	g_autoptr(json_t) after = store_history_build(comparer->page->store, &places[1]);
	const char *identity = json_get_text(before, "identity");
	const char *result = "identical";

	if ((before && !identity) || (after && !json_get_text(after, "identity")))
		result = "build_failed";
	else if (query->before != query->after &&
		 (!identity || g_strcmp0(identity, json_get_text(after, "identity")) != 0))
		result = compare_runs_of(comparer, name);
	return json_pack("{s:s, s:s, s:[O?O?]}", "name", name, "result", result, "code_size",
			 json_object_get(before, "code_size"), json_object_get(after, "code_size"));
}

json_t *comparison_load(Page *page, const ComparisonQuery *query)
{
	g_autoptr(json_t) all = store_list_benchmarks(page->store, query->job);
	Comparer comparer = {page, query, json_array()};
	json_t *benchmarks = json_array();
	const json_t *benchmark;

	EACH (benchmark, all)
		if (!query->benchmark ||
		    g_str_equal(query->benchmark, json_get_text(benchmark, "name")))
			json_array_append_new(benchmarks, compare_benchmark(&comparer, benchmark));
	return json_pack("{s:o, s:o}", "benchmarks", benchmarks, "comparisons",
			 comparer.comparisons);
}
