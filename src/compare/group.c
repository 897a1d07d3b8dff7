#include "compare/group.h"

#include <math.h>

Group group_of(Name name)
{
	return (Group){name != NO_NAME, {name}};
}

bool group_has(const Group *group, Name name)
{
	for (size_t i = 0; i < group->count; i++)
		if (group->members[i] == name)
			return true;
	return false;
}

void group_add(Group *group, Name name)
{
	if (group->count < GROUP_MAX && !group_has(group, name))
		group->members[group->count++] = name;
}

double group_cost(const Group *group, const Pair *pair, int side)
{
	double sum = group->count ? 0 : pair->totals[side];

	for (size_t i = 0; i < group->count; i++)
		sum += pair_cost(pair, side, group->members[i]);
	return sum;
}

double group_mean(const Group *group, const PairSet *set, int side)
{
	double sum = group->count ? 0 : set->totals[side];

	for (size_t i = 0; i < group->count; i++)
		sum += pair_set_mean(set, side, group->members[i]);
	return sum;
}

double group_threshold(const Group *group, const Thresholds *thresholds, const Catalog *catalog)
{
	if (group_is_scalar(group))
		return scalars_at(&catalog->scalars, group->members[0])->threshold;
	return log1p(fmax(LEAST_THRESHOLD, group->count ? thresholds->function_threshold
							: thresholds->benchmark_threshold));
}
