#include "web/comparison.h"

#include "report/diff.h"
#include "store/browse.h"
#include "store/history.h"
#include "web/parts.h"

/* A run of a large benchmark has thousands of counts. */
enum { MOST_COMPARISONS = 6, MOST_RUNS = 20 };

static bool is_like(const json_t *run, const json_t *model)
{
	return json_equal(json_object_get(run, "board"), json_object_get(model, "board")) &&
	       json_equal(json_object_get(run, "event"), json_object_get(model, "event"));
}

static bool has_like(const json_t *runs, const json_t *model)
{
	const json_t *run;

	EACH (run, runs)
		if (is_like(run, model))
			return true;
	return false;
}

static GPtrArray *load_side(Page *page, const char *benchmark, const json_t *runs,
			    const json_t *model)
{
	GPtrArray *side = g_ptr_array_new_with_free_func((GDestroyNotify)diff_run_free);
	const json_t *row;

	EACH (row, runs) {
		if (!is_like(row, model) || side->len == MOST_RUNS)
			continue;

		DiffRun *run = diff_run_new(json_get_text(row, "event"), benchmark,
					    json_get_text(row, "board"));
		g_autoptr(Query) counts =
			store_history_counts(page->store, json_get_integer(row, "id"), 0);
		while (query_next(counts))
			diff_run_add(run, query_text(counts, RUN_FUNCTION),
				     query_text(counts, RUN_OBJECT),
				     query_real(counts, RUN_SAMPLES), query_real(counts, RUN_COST));
		g_ptr_array_add(side, run);
	}
	return side;
}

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

static bool compare_like(Comparer *comparer, const char *benchmark, const json_t *const runs[2],
			 const json_t *model)
{
	Page *page = comparer->page;

	if (json_array_size(comparer->comparisons) == MOST_COMPARISONS)
		return false;

	g_autoptr(GPtrArray) before = load_side(page, benchmark, runs[0], model);
	g_autoptr(GPtrArray) after = load_side(page, benchmark, runs[1], model);
	Diff *diff =
		diff_new(before, after, thresholds_of(page_job(page, comparer->query->job)), NULL);
	if (!diff)
		return false;
	json_array_append_new(comparer->comparisons, diff_to_json(diff, false));
	diff_free(diff);
	return true;
}

/* Gives the benchmark's "result". */
static const char *compare_runs_of(Comparer *comparer, const char *benchmark,
				   const HistoryPlace places[2])
{
	g_autoptr(json_t) before = store_history_runs(comparer->page->store, &places[0]);
	g_autoptr(json_t) after = store_history_runs(comparer->page->store, &places[1]);
	g_autoptr(json_t) models = json_array();
	bool compared = false;
	json_t *run;

	if (json_array_size(before) == 0 || json_array_size(after) == 0)
		return "not_run";
	EACH (run, after)
		if (!has_like(models, run) && has_like(before, run))
			json_array_append(models, run);
	EACH (run, models)
		compared |=
			compare_like(comparer, benchmark, (const json_t *[]){before, after}, run);
	if (compared)
		return "compared";
	return json_array_size(models) ? "left_out" : "not_comparable";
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
		result = compare_runs_of(comparer, name, places);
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
