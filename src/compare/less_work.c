#include "compare/less_work.h"

#include <math.h>

/* Both are chosen. As a log: a harness that only aims at a fixed time misses it by less. */
static const double SHORTER = 0.05;
static const double PLAIN_ERRORS = 3;

/* As a log. A cost that is paid once a run seems to rise by just this much. */
static double cut_in_work(Comparison comparison)
{
	double sum = 0, count = 0;

	for (size_t r = 0; r < comparison.set->n_pairs; r++) {
		if (comparison_includes(comparison, r)) {
			sum -= comparison.set->pairs[r].work_change;
			count++;
		}
	}
	return count > 0 ? sum / count : 0;
}

/* Unless the commit changed it, a function whose samples fell may serve both setup and rounds. */
static Ruling may_be_setup(Comparison comparison, const Group *group, double cut)
{
	const PairSet *set = comparison.set;
	Estimate change = comparison_estimate(comparison, group, EFFECT_PLAIN);
	SearchCode code = payload_code(set->sides[0], set->sides[1], group->members[0]);
	double undivided = change.mean - cut;
	double excess = (code == SEARCH_CODE_CHANGED ? fabs(undivided) : undivided) -
			group_threshold_in(group, set) / 2;

	if (excess <= 0)
		return RULING_YES;
	return excess > PLAIN_ERRORS * change.error ? RULING_NO : RULING_OPEN;
}

/* A burst of noise can hide it, so a run is not taken to be as long as before on its mean alone. */
static Ruling run_got_shorter(Comparison comparison, const Group *length, double cut)
{
	Estimate per_work = comparison_estimate(comparison, length, EFFECT_RAW);
	double shortened = cut - per_work.mean, doubt = PLAIN_ERRORS * per_work.error;

	if (shortened >= SHORTER)
		return shortened > doubt ? RULING_YES : RULING_OPEN;
	return shortened + doubt < fmax(SHORTER, cut / 2) ? RULING_NO : RULING_OPEN;
}

Ruling work_merely_fell(Comparison comparison, const Group *group)
{
	double cut = cut_in_work(comparison);

	if (cut < SHORTER)
		return RULING_NO;
	if (!group->count)
		return run_got_shorter(comparison, group, cut);
	if (group_is_scalar(group)) {
		const Scalars *scalars = &comparison.set->sides[0]->catalog->scalars;

		return scalars_at(scalars, group->members[0])->metric->is_duration
			       ? run_got_shorter(comparison, group, cut)
			       : RULING_NO;
	}

	Ruling setup = may_be_setup(comparison, group, cut);

	if (setup == RULING_NO)
		return RULING_NO;

	Ruling shorter = run_got_shorter(comparison, &(Group){0}, cut);

	return shorter == RULING_YES ? setup : shorter;
}
