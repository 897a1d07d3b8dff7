#include "search/state.h"

#include <math.h>

#include "stats/memory.h"

/* Chosen. Unless the job sets a budget, each culprit adds what another takes on a noisy board. */
enum { DEFAULT_RUNS = 400, RUNS_A_CULPRIT = 100, LEAST_PAIR_LIMIT = 12 };

Payload *benchmark_payload(const Benchmark *benchmark, int64_t id)
{
	for (size_t i = 0; i < benchmark->n_payloads; i++)
		if (benchmark->payloads[i]->id == id)
			return benchmark->payloads[i];
	return NULL;
}

PairSet *benchmark_find_set(const Benchmark *benchmark, const Payload *before, const Payload *after)
{
	for (size_t i = 0; i < benchmark->n_sets; i++)
		if (benchmark->sets[i]->sides[0] == before && benchmark->sets[i]->sides[1] == after)
			return benchmark->sets[i];
	return NULL;
}

const PairSet *benchmark_set_between(const Benchmark *benchmark, const Line *line, size_t low,
				     size_t high)
{
	return benchmark_find_set(benchmark, line_product(line, low, benchmark->index).payload,
				  line_product(line, high, benchmark->index).payload);
}

PairSet *benchmark_set(Benchmark *benchmark, Payload *before, Payload *after)
{
	PairSet *set = benchmark_find_set(benchmark, before, after);

	if (set)
		return set;
	set = pair_set_new(before, after, benchmark->thresholds);
	if (benchmark->metric->source == METRIC_FROM_PAYLOAD)
		pair_set_add_sizes(set);
	APPEND(benchmark->sets, benchmark->n_sets, set);
	return set;
}

double benchmark_threshold(const Benchmark *benchmark, const Group *group)
{
	return group_threshold(group, &benchmark->thresholds, &benchmark->catalog);
}

static unsigned first_budget(const Search *search)
{
	return search->settings.max_runs ? search->settings.max_runs
					 : DEFAULT_RUNS * search->settings.benchmarks;
}

unsigned search_max_runs(const Search *search)
{
	return first_budget(search) +
	       (search->settings.max_runs ? 0 : RUNS_A_CULPRIT * search->culprits);
}

unsigned search_pair_share(const Search *search)
{
	return fmax(first_budget(search) / 2.0 / search->settings.benchmarks, 2 * LEAST_PAIR_LIMIT);
}

unsigned search_pair_limit(const Search *search)
{
	return fmax(search_pair_share(search) / 4.0, LEAST_PAIR_LIMIT);
}

static bool is_built(const Line *line, size_t at)
{
	for (size_t i = 0; i < line->n_built; i++)
		if (line->built[i].at == at)
			return true;
	return false;
}

bool search_affords(const Search *search, const Line *line, const Want *want)
{
	const SearchSettings *settings = &search->settings;

	if (want->kind == WANT_NOTHING ||
	    ((want->kind == WANT_MEASURE || metric_needs_runs(settings->metric)) &&
	     search->runs_spent + 2 > search_max_runs(search)))
		return false;
	return want->kind == WANT_MEASURE || !settings->max_builds ||
	       search->builds_spent < settings->max_builds || is_built(line, want->at[0]);
}

unsigned benchmark_flaky_passes(const Benchmark *benchmark, unsigned *passes)
{
	unsigned failed = 0;

	*passes = 0;
	for (size_t i = 0; i < benchmark->n_payloads; i++) {
		const Payload *payload = benchmark->payloads[i];

		if (payload->passes[SEARCH_RAN] && !payload_is_unusable(payload)) {
			*passes += payload_passes(payload);
			failed += payload_passes(payload) - payload->passes[SEARCH_RAN];
		}
	}
	return failed;
}
