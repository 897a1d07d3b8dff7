#include "compare/control.h"

#include "sys/array.h"

#include <math.h>

Control control_for(const PairSet *set, const Group *group)
{
	Reference rest = set->reference;
	double variance = 0, common = 0;

	for (size_t i = 0; i < group->count; i++) {
		Name name = group->members[i];
		double weight = pair_set_weight(set, name);

		if (weight == 0)
			continue;
		rest.weight -= weight;
		rest.square_weight -= weight * weight;
		rest.counting -= weight * weight * pair_set_counting(set, name);
		rest.sum -= weight * rest.ratios[name];
		rest.log_odds -= log(pair_set_odds(set, name));
		rest.count--;
	}
	if (!group->count || !rest.count || rest.weight <= 1e-6 * set->reference.weight)
		return (Control){0};

	double square = rest.weight * rest.weight;
	Control control = {rest.weight,
			   {rest.counting / square, rest.square_weight / square},
			   rest.sum / rest.weight};

	for (const Pair *pair = set->pairs; pair < ARRAY_END(set->pairs, set->n_pairs); pair++) {
		variance += pair->repeat * loadings_variance(control.loadings, pair->noise);
		common += pair->repeat * pair->noise.common;
	}
	/* The regression coefficient of the board's speed on the control. */
	control.noise = common / (common + variance);
	control.real = reference_is_real(control.shift, (common + variance) / pow(set->repeats, 2),
					 reference_odds(rest.log_odds, rest.count));
	return control;
}

double control_shift(const Control *control, const PairSet *set, const Group *group, size_t pair)
{
	double sum = set->reference.sums[pair];

	for (size_t i = 0; i < group->count; i++) {
		double weight = pair_set_weight(set, group->members[i]);

		if (weight > 0)
			sum -= weight * pair_log_ratio(&set->pairs[pair], group->members[i]);
	}
	return control->weight > 0 ? sum / control->weight : 0;
}
