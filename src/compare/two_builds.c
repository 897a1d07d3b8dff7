#include "compare/two_builds.h"

#include "compare/effect.h"
#include "stats/memory.h"
#include "stats/run_table.h"

#include <math.h>
#include <stdlib.h>

/* Chosen, as in a search: the noise of a board that is not known, and the most that is lent. */
static const Noise UNKNOWN_BOARD = {0.02, 0.02, 4};
static const double MOST_LENT_DOF = 8;

struct TwoBuilds {
	Catalog catalog;
	PairSet *set;
};

TwoBuilds *two_builds_new(const ObservedBuild sides[2], Thresholds thresholds)
{
	TwoBuilds *two = NEW(TwoBuilds, 1);
	Payload *first = payload_new(&sides[0], &two->catalog);

	two->set = pair_set_new(first, payload_new(&sides[1], &two->catalog), thresholds);
	return two;
}

void two_builds_free(TwoBuilds *two)
{
	payload_free(two->set->sides[0]);
	payload_free(two->set->sides[1]);
	pair_set_free(two->set);
	catalog_deinit(&two->catalog);
	free(two);
}

/* Of the difference of two runs. */
static Variances believe(const PairSet *set, Noise known)
{
	SumsOfSquares seen = {0}, all = {0};

	squares_add(&all, noise_squares(known.runs > 0 ? known : UNKNOWN_BOARD), MOST_LENT_DOF);
	for (size_t r = 0; r < set->n_pairs; r++)
		squares_add(&seen, set->pairs[r].squares, INFINITY);
	if (squares_steadiness(seen) > 0)
		return (Variances){.steadiness = squares_steadiness(seen)};
	squares_add(&all, seen, INFINITY);
	return squares_variances(all);
}

void two_builds_add_pair(TwoBuilds *two, const ObservedPair *pair, Noise noise)
{
	PairSet *set = two->set;
	Scalars *scalars = &two->catalog.scalars;

	payload_add_run(set->sides[0], &pair->a, pair->repeat);
	payload_add_run(set->sides[1], &pair->b, pair->repeat);
	pair_set_add_pair(set, pair, 0, believe(set, noise));

	Variances believed = believe(set, noise);

	for (size_t r = 0; r < set->n_pairs; r++)
		set->pairs[r].noise = believed;
	/* The estimator corrects this guess by the values' own scatter. */
	for (size_t i = 0; i < scalars->keys.count; i++)
		scalars->all[i].variance = scalar_first_variance(&scalars->all[i]);
}

void two_builds_add_sizes(TwoBuilds *two)
{
	pair_set_add_sizes(two->set);
}

static void add_function(const PairSet *set, const char *text, Group *group)
{
	for (int side = 0; side < 2; side++) {
		Name name = payload_function(set->sides[side], text);

		if (name != NO_NAME)
			group_add(group, name);
	}
}

CostChange two_builds_read(const TwoBuilds *two, const NamedCost *cost)
{
	const PairSet *set = two->set;
	Group group = group_of(
		cost->metric ? scalars_find(&two->catalog.scalars, cost->metric, cost->score)
			     : NO_NAME);

	if (cost->function) {
		add_function(set, cost->function, &group);
		for (const char *const *member = cost->group; member && *member; member++)
			add_function(set, *member, &group);
	}
	if (!set->n_pairs || ((cost->metric || cost->function) && !group.count))
		return (CostChange){0};

	Estimate change = group_change(set, &group);
	bool is_seen = cost->metric ? change.count > 0
				    : group_mean(&group, set, 0) + group_mean(&group, set, 1) > 0;

	return (CostChange){is_seen, change,
			    comparison_estimate(ALL_PAIRS(set), &group, EFFECT_RAW).mean};
}

unsigned two_builds_failures(const TwoBuilds *two, int side)
{
	unsigned count = 0;

	for (size_t i = 0; i < two->set->n_failures; i++)
		count += two->set->failures[i].outcomes[side] != SEARCH_RAN;
	return count;
}
