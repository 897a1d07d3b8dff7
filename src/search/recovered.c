/* Asks a search's ends about a slowdown that an earlier hunt found. */
#include "search/state.h"

#include <math.h>

/* Chosen: the part of a slowdown that must be won back, and the e-value of that saving. */
static const double RECOVERED = 0.6;
static const double RECOVERY_LEVEL = 5;

bool search_recovered(const Search *search, const SearchClaim *claim, double change)
{
	const Benchmark *benchmark = &search->benchmarks[claim->benchmark];
	const Line *line = search->lines[0];
	const PairSet *ends = benchmark_set_between(benchmark, line, 0, line->length - 1);
	Name name = benchmark_whole(benchmark);

	if (claim->function)
		name = catalog_find(&benchmark->catalog, claim->function);
	else if (claim->metric)
		name = scalars_find(&benchmark->catalog.scalars, claim->metric, claim->score);
	if (!ends || !ends->n_pairs || (name == NO_NAME && (claim->function || claim->metric)))
		return false;

	Group group = group_find(ends, name, 0, NULL);
	Estimate saving = group_saving(ends, &group);

	return saving.mean >= RECOVERED * log1p(change) &&
	       evidence_above_zero(saving) >= RECOVERY_LEVEL;
}
