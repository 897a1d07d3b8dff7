#include "search/hunt.h"

#include <math.h>

#include "stats/memory.h"

static const double TARGET_MULTIPLE = 1.5;
/* Keeps a threshold of zero from asking for endless runs. */
static const double LEAST_THRESHOLD = 1e-4;
enum { LEAST_PAIR_LIMIT = 12 };

Payload *benchmark_payload(const Benchmark *benchmark, int64_t id)
{
	for (size_t i = 0; i < benchmark->n_payloads; i++)
		if (benchmark->payloads[i]->id == id)
			return benchmark->payloads[i];
	return NULL;
}

Duel *benchmark_find_duel(const Benchmark *benchmark, const Payload *before, const Payload *after)
{
	for (size_t i = 0; i < benchmark->n_duels; i++)
		if (benchmark->duels[i]->sides[0] == before &&
		    benchmark->duels[i]->sides[1] == after)
			return benchmark->duels[i];
	return NULL;
}

const Duel *hunt_duel_between(const Benchmark *benchmark, const Line *line, size_t low, size_t high)
{
	return benchmark_find_duel(benchmark, line_product(line, low, benchmark->index).payload,
				   line_product(line, high, benchmark->index).payload);
}

Duel *hunt_duel(const Search *search, Benchmark *benchmark, Payload *before, Payload *after)
{
	Duel *duel = benchmark_find_duel(benchmark, before, after);

	if (duel)
		return duel;
	duel = duel_new(before, after);
	if (!metric_needs_runs(search->settings.metric))
		duel_add_sizes(duel, &benchmark->names);
	APPEND(benchmark->duels, benchmark->n_duels, duel);
	return duel;
}

double hunt_threshold(const Search *search, const Group *group)
{
	const Thresholds *thresholds = &search->settings.thresholds;

	return log1p(fmax(LEAST_THRESHOLD, group->count ? thresholds->function_threshold
							: thresholds->benchmark_threshold));
}

double hunt_target(double cut)
{
	return log1p(TARGET_MULTIPLE * expm1(cut));
}

unsigned hunt_pair_limit(const Search *search)
{
	unsigned pairs = search->settings.max_runs / 2 / search->settings.benchmarks;

	return pairs / 4 > LEAST_PAIR_LIMIT ? pairs / 4 : LEAST_PAIR_LIMIT;
}

Reading hunt_read(const Search *search, Rows rows, const Group *group, GaugeMode mode)
{
	return gauge_read(rows, group, mode, search->settings.thresholds.hot_share);
}

Estimate hunt_estimate(const Search *search, Rows rows, const Group *group, GaugeMode mode)
{
	return gauge_estimate(hunt_read(search, rows, group, mode), (Scatter){0});
}

static bool is_built(const Line *line, size_t at)
{
	for (size_t i = 0; i < line->n_marks; i++)
		if (line->marks[i].at == at)
			return true;
	return false;
}

bool hunt_affords(const Search *search, const Line *line, const Want *want)
{
	const SearchSettings *settings = &search->settings;

	if (want->kind == WANT_NOTHING ||
	    (metric_needs_runs(settings->metric) && search->runs_spent + 2 > settings->max_runs))
		return false;
	return want->kind == WANT_MEASURE || !settings->max_builds ||
	       search->builds_spent < settings->max_builds || is_built(line, want->at[0]);
}
