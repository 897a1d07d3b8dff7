#include "search/net_effect.h"

#include <stdlib.h>

/* Chosen: a lead opens on unlucky pairs now and then, but they do not reach this e-value. */
static const double STAYS_LEVEL = 2000;

typedef bool (*Question)(Estimate change, double cut, bool is_whole);

/* Asks it of all that is judged. */
static bool holds_for_any(const Benchmark *benchmark, const PairSet *ends, Question question)
{
	Name *judged = pair_set_judged(ends);
	bool holds = false;

	for (const Name *name = judged; !holds; name++) {
		Group group = group_of(*name);
		bool counts = benchmark->metric->explains ? *name == benchmark_whole(benchmark)
							  : *name != NO_NAME || !ends->values_only;

		holds = counts &&
			question(group_change(ends, &group), benchmark_threshold(benchmark, &group),
				 *name == NO_NAME);
		if (*name == NO_NAME)
			break;
	}
	free(judged);
	return holds;
}

/* The whole's threshold is too fine to be worth ruling out both ways. */
static bool may_be_gain(Estimate change, double cut, bool is_whole)
{
	change.mean = -change.mean;
	if (change.mean > cut)
		return evidence_above_zero(change) < IMPROVEMENT_LEVEL;
	return !is_whole && comparison_sign(change, cut) == SIGN_UNSURE;
}

static bool may_be_loss(Estimate change, double cut, bool is_whole)
{
	return is_whole ? change.mean > cut : comparison_sign(change, cut) != SIGN_CLEAR;
}

static bool is_loss(Estimate change, double cut, bool is_whole)
{
	(void)is_whole;
	return change.mean > cut && evidence_above_zero(change) >= STAYS_LEVEL;
}

/* It gets a fair try, out of the first part of the budget. */
bool net_effect_is_open(const Search *search, const Benchmark *benchmark, const PairSet *ends)
{
	if (!search->settings.weighs_ends || !ends->n_pairs || ends->exact ||
	    pair_set_tries(ends) >= search_pair_limit(search) ||
	    2 * search->runs_spent >= search_max_runs(search))
		return false;
	return holds_for_any(benchmark, ends, may_be_gain) ||
	       (benchmark->has_culprit && holds_for_any(benchmark, ends, may_be_loss) &&
		!holds_for_any(benchmark, ends, is_loss));
}

bool net_effect_undoes(const Search *search, const Benchmark *benchmark, const Verdict *verdict)
{
	const PairSet *ends = benchmark_set_between(benchmark, search->lines[0], 0, benchmark->end);

	if (!search->settings.weighs_ends || !ends || !ends->n_pairs ||
	    ends == verdict->comparison.set)
		return false;
	return !holds_for_any(benchmark, ends, may_be_loss) &&
	       comparison_sign(group_change(ends, &verdict->group),
			       benchmark_threshold(benchmark, &verdict->group)) == SIGN_CLEAR;
}
