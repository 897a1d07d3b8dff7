#include "compare/fixed_time.h"

#include "compare/effect.h"
#include "compare/moved_cost.h"

#include <math.h>

/* All are chosen. With this part of the samples in functions that stayed put, so did the work. */
static const double STEADY_PART = 0.2;

/* Harnesses only aim at a time, so the total may move by this part of what the shares did. */
static const double TOTAL_SLACK = 0.5;

static const double PLAIN_ERRORS = 3;

static bool plainly_moved(const PairSet *set, Name name, int to)
{
	Group group = group_of(name);
	Estimate change = comparison_estimate(ALL_PAIRS(set), &group, EFFECT_RAW);

	return (to ? change.mean : -change.mean) > PLAIN_ERRORS * change.error;
}

/* `names` gets the functions that lost and gained most. */
static Ruling only_shares_moved(const PairSet *set, Name names[2])
{
	double steady = 0, moved = 0, most[2] = {0};

	if (set->exact || !set->n_pairs || set->pairs[0].has_work)
		return RULING_NO;
	for (Name name = 0; name < set->n_names; name++) {
		double before = set->means[0][name], gain = set->means[1][name] - before;
		int grew = gain > 0;

		if (fabs(gain) <
		    before * set->thresholds.function_threshold / 4 + sqrt(before / set->repeats))
			steady += before;
		moved += fabs(gain) / 2;
		names[grew] = fabs(gain) > most[grew] ? name : names[grew];
		most[grew] = fmax(most[grew], fabs(gain));
	}

	Estimate total = comparison_estimate(ALL_PAIRS(set), &(Group){0}, EFFECT_RAW);

	if (steady >= STEADY_PART * set->totals[0] || most[0] == 0 || most[1] == 0 ||
	    fabs(total.mean) >= TOTAL_SLACK * moved / set->totals[0] + total.error)
		return RULING_NO;
	return plainly_moved(set, names[0], 0) && plainly_moved(set, names[1], 1) ? RULING_YES
										  : RULING_OPEN;
}

bool looks_fixed_in_time(const PairSet *set)
{
	Name names[2] = {NO_NAME, NO_NAME};

	return only_shares_moved(set, names) == RULING_YES &&
	       group_find(set, names[1], 1, NULL).count == 1;
}

/* New code that takes time from code that stayed as it was has slowed down, by at least that. */
Ruling share_merely_grew(const PairSet *set, Name name)
{
	Name names[2] = {NO_NAME, NO_NAME};
	Ruling ruling = only_shares_moved(set, names);

	if (ruling == RULING_NO)
		return RULING_NO;

	SearchCode theirs = payload_code(set->sides[0], set->sides[1], names[0]);
	bool took_time = payload_code(set->sides[0], set->sides[1], name) == SEARCH_CODE_CHANGED &&
			 theirs != SEARCH_CODE_CHANGED && theirs != SEARCH_CODE_UNKNOWN;

	return took_time ? RULING_NO : ruling;
}
