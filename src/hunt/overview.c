#include "hunt/overview.h"

#include "job/timed.h"
#include "search/overview.h"
#include "store/overview.h"

#include <math.h>

/* Between two releases of a compiler, nearly every function of a benchmark changes. */
enum { MOST_FUNCTIONS = 500 };

static OverviewFunction *keep_functions(Arena *arena, const SearchFunction *all, size_t count,
					size_t *kept)
{
	*kept = MIN(count, MOST_FUNCTIONS);

	OverviewFunction *functions = arena_array(arena, OverviewFunction, *kept);
	for (size_t i = 0; i < *kept; i++)
		functions[i] = (OverviewFunction){all[i].name, all[i].before, all[i].after,
						  all[i].change, all[i].code};
	return functions;
}

static bool is_same_quantity(const Quantity *one, const Quantity *other)
{
	return g_str_equal(one->metric, other->metric) && g_strcmp0(one->score, other->score) == 0;
}

static OverviewMetric sum_up(const ValuePair *pairs, size_t count)
{
	OverviewMetric metric = {pairs->quantity};
	g_autofree double *logs = g_new(double, count);

	for (size_t i = 0; i < count; i++) {
		metric.before += pairs[i].before / (double)count;
		metric.after += pairs[i].after / (double)count;
		logs[i] = log(pairs[i].after / pairs[i].before) *
			  (metric.quantity.higher_is_better ? -1 : 1);
	}
	metric.change = search_change_of_ratios(logs, count);
	return metric;
}

/* They come from the runs, as the search has only those that have a threshold. */
static void add_values(Engine *engine, const Hunt *hunt, const BuildRow ends[2], GArray *rows)
{
	size_t count;
	const ValuePair *pairs =
		store_value_pairs(engine_store(engine), engine_arena(engine), hunt->row.id,
				  ends->benchmark, ends[0].payload, ends[1].payload, &count);

	for (size_t from = 0, to = 0; from < count; from = to) {
		while (to < count && is_same_quantity(&pairs[from].quantity, &pairs[to].quantity))
			to++;

		OverviewMetric metric = sum_up(&pairs[from], to - from);
		g_array_append_val(rows, metric);
	}
}

static void add_code_size(const BuildRow ends[2], GArray *rows)
{
	OverviewMetric size = {
		{metric_size.name}, (double)ends[0].code_size, (double)ends[1].code_size};

	if (size.before == 0 || size.after == 0)
		return;
	size.change.change = size.change.low = size.change.high = size.after / size.before - 1;
	g_array_append_val(rows, size);
}

static void store_benchmark_overview(Engine *engine, const Hunt *hunt, size_t position)
{
	const HuntBenchmark *benchmark = &hunt->benchmarks[position];
	const BuildRow ends[] = {hunt_build_at(engine, hunt, hunt->row.good, position),
				 hunt_build_at(engine, hunt, hunt->row.bad, position)};
	SearchOverview seen = search_overview(hunt->search, position);
	const OverviewMetric whole = {
		{hunt->job->metric->name}, seen.whole.before, seen.whole.after, seen.whole.change};
	Arena *arena = engine_arena(engine);
	GArray *rows = g_array_new(FALSE, FALSE, sizeof(OverviewMetric));
	Overview overview = {.changed_in_all = seen.n_changed};

	if (seen.has_whole)
		g_array_append_val(rows, whole);
	if (ends[0].payload != ends[1].payload && metric_needs_runs(hunt->job->metric)) {
		add_values(engine, hunt, ends, rows);
		if (!is_timed_build(benchmark->name))
			add_code_size(ends, rows);
	}
	overview.metrics = arena_keep_array(arena, rows, &overview.metric_count);
	overview.hot = keep_functions(arena, seen.hot, seen.n_hot, &overview.hot_count);
	overview.changed =
		keep_functions(arena, seen.changed, seen.n_changed, &overview.changed_count);
	store_overview_add(engine_store(engine), hunt->row.id, benchmark->id, &overview);
	search_overview_deinit(&seen);
}

void overview_finish(Engine *engine, const Hunt *hunt, G_GNUC_UNUSED const SearchResults *results)
{
	for (size_t i = 0; i < hunt->benchmark_count && hunt->search; i++)
		store_benchmark_overview(engine, hunt, i);
}
