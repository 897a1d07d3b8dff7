/* Functions that are counted as one. */
#pragma once

#include "compare/pair_set.h"

enum { GROUP_MAX = 32 };

/* Without members, the benchmark as a whole. */
typedef struct {
	size_t count;
	Name members[GROUP_MAX];
} Group;

Group group_of(Name name);
bool group_has(const Group *group, Name name);
void group_add(Group *group, Name name);
double group_cost(const Group *group, const Pair *pair, int side);
double group_mean(const Group *group, const PairSet *set, int side);

/* The log of the ratio from which the group's change matters. */
double group_threshold(const Group *group, const Thresholds *thresholds, const Catalog *catalog);

static inline double group_threshold_in(const Group *group, const PairSet *set)
{
	return group_threshold(group, &set->thresholds, set->sides[0]->catalog);
}

/* A scalar is always alone in its group. */
static inline bool group_is_scalar(const Group *group)
{
	return group->count && name_is_scalar(group->members[0]);
}
