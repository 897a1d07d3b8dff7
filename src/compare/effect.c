#include "compare/effect.h"

#include <math.h>
#include <stdlib.h>

#include "stats/memory.h"
#include "stats/run_table.h"

/* All constants here are tuned in tests/sim. */

static const double COLD_PART_OF_HOT = 0.25;
/* The degrees of freedom that the noise model is worth. A function's noise is mostly counting,
 * which is known; that of the whole is mostly the board's, which is not. */
static const double FUNCTION_LENT_DOF = 10;
static const double WHOLE_LENT_DOF = 4;
static const double MOST_BORROWED_DOF = 16;
/* A few pairs that agree by luck must not pass for a quiet board. */
static const double LEAST_SCALE = 0.8;

/* The variance of a pair is (counting + own * Variances.own) / repeat. */
typedef struct {
	double counting, own;
} Blend;

/* The reference without the group that is being read. */
typedef struct {
	double weight;
	Blend blend;
} Others;

bool comparison_includes(Comparison comparison, size_t pair)
{
	return !comparison.fresh || (pair >= comparison.from && pair < comparison.to &&
				     comparison.set->pairs[pair].confirms);
}

static double group_log_ratio(const Pair *pair, const Group *group, double cold_share)
{
	double costs[2];

	for (int side = 0; side < 2; side++)
		costs[side] =
			fmax(group_cost(group, pair, side),
			     fmax(cold_share * pair->totals[side], HALF_SAMPLE / pair->repeat));
	return log(costs[1] / costs[0]);
}

static Blend group_blend(const PairSet *set, const Group *group, double cold_share)
{
	size_t count = group->count ? group->count : set->n_names;
	Blend blend = {0};

	for (int side = 0; side < 2; side++) {
		double least = fmax(cold_share * set->totals[side],
				    HALF_SAMPLE * set->n_pairs / set->repeats);
		double sum = fmax(group_mean(group, set, side), least);

		blend.counting += 1 / sum;
		for (size_t i = 0; i < count; i++) {
			double share =
				pair_set_mean(set, side, group->count ? group->members[i] : i) /
				sum;

			blend.own += share * share / 2;
		}
	}
	return blend;
}

static Others others_of(const PairSet *set, const Group *group)
{
	Reference rest = set->reference;

	for (size_t i = 0; i < group->count; i++) {
		double weight = pair_set_weight(set, group->members[i]);

		if (weight == 0)
			continue;
		rest.weight -= weight;
		rest.square_weight -= weight * weight;
		rest.counting -= weight * weight * pair_set_counting(set, group->members[i]);
	}
	if (!group->count || rest.weight <= 1e-6 * set->reference.weight)
		return (Others){0};

	double square = rest.weight * rest.weight;

	return (Others){rest.weight, {rest.counting / square, rest.square_weight / square}};
}

static double others_log_ratio(const PairSet *set, size_t pair, const Group *group, Others others)
{
	double sum = set->reference.sums[pair];

	for (size_t i = 0; i < group->count; i++) {
		double weight = pair_set_weight(set, group->members[i]);

		if (weight > 0)
			sum -= weight * pair_log_ratio(&set->pairs[pair], group->members[i]);
	}
	return sum / others.weight;
}

static double blend_variance(Blend blend, const Pair *pair)
{
	return blend.counting + blend.own * pair->noise.own;
}

/* How much of the reference's `shifts` to take off the group's log ratios. */
static double part_to_take(Comparison comparison, const double *shifts, Others others,
			   EffectMode mode, double *shared)
{
	double runs = 0, shift = 0, variance = 0, common = 0;

	for (size_t r = 0; r < comparison.set->n_pairs; r++) {
		const Pair *pair = &comparison.set->pairs[r];

		if (!comparison_includes(comparison, r))
			continue;
		runs += pair->repeat;
		shift += pair->repeat * shifts[r];
		variance += pair->repeat * blend_variance(others.blend, pair);
		common += pair->repeat * pair->noise.common;
	}
	if (runs == 0 || mode == EFFECT_RAW)
		return 0;
	if (mode == EFFECT_OTHERS)
		return -1;

	Shift guess = reference_shift(shift / runs, runs, variance / runs, common / runs);
	bool same_way =
		(mode == EFFECT_SLOWER && shift > 0) || (mode == EFFECT_FASTER && shift < 0);

	/* A real shift is taken off only where that makes the group's change smaller. */
	*shared = guess.real;
	return (1 - guess.real) * guess.noise + (same_way ? guess.real : 0);
}

static void summarise(Effect *effect, double *values, const double *variances, size_t count)
{
	double precision = 0, sum = 0;

	for (size_t i = 0; i < count; i++)
		precision += 1 / variances[i];
	clip_outliers(values, count, sqrt(count / precision));
	for (size_t i = 0; i < count; i++)
		sum += values[i] / variances[i];
	effect->mean = sum / precision;
	effect->variance = 1 / precision;
	effect->count = count;
	effect->scatter.dof = count - 1.0;
	for (size_t i = 0; i < count; i++)
		effect->scatter.squares += pow(values[i] - effect->mean, 2) / variances[i];
}

static void read_runs(Effect *effect, Comparison comparison, const Group *group, EffectMode mode,
		      double cold_share)
{
	const PairSet *set = comparison.set;
	double *shifts = NEW(double, 3 * set->n_pairs);
	double *values = shifts + set->n_pairs, *variances = values + set->n_pairs;
	Blend blend = group_blend(set, group, cold_share);
	Others others = others_of(set, group);
	double own = mode == EFFECT_OTHERS ? 0 : 1, taken = 0;
	size_t count = 0;

	if (others.weight > 0) {
		for (size_t r = 0; r < set->n_pairs; r++)
			shifts[r] = others_log_ratio(set, r, group, others);
		taken = part_to_take(comparison, shifts, others, mode, &effect->shared);
	}
	for (size_t r = 0; r < set->n_pairs && (own != 0 || taken != 0); r++) {
		const Pair *pair = &set->pairs[r];

		if (!comparison_includes(comparison, r))
			continue;
		values[count] = own * group_log_ratio(pair, group, cold_share) - taken * shifts[r];
		variances[count++] = (own * blend_variance(blend, pair) +
				      taken * taken * blend_variance(others.blend, pair) +
				      (own - taken) * (own - taken) * pair->noise.common) /
				     pair->repeat;
	}
	if (count)
		summarise(effect, values, variances, count);
	free(shifts);
}

Effect effect_read(Comparison comparison, const Group *group, EffectMode mode)
{
	Effect effect = {.variance = INFINITY, .whole = !group->count};

	if (!comparison.set || !comparison.set->n_pairs)
		return effect;

	double cold_share = comparison.set->no_floor
				    ? 0
				    : COLD_PART_OF_HOT * comparison.set->thresholds.hot_share;

	if (comparison.set->exact)
		effect = (Effect){group_log_ratio(comparison.set->pairs, group, cold_share), 1};
	else
		read_runs(&effect, comparison, group, mode, cold_share);
	if (mode == EFFECT_FASTER)
		effect.mean = -effect.mean;
	return effect;
}

Estimate effect_estimate(Effect effect, Scatter elsewhere)
{
	double lent = effect.whole ? WHOLE_LENT_DOF : FUNCTION_LENT_DOF;
	double part = elsewhere.dof > MOST_BORROWED_DOF ? MOST_BORROWED_DOF / elsewhere.dof : 1;
	double dof = lent + effect.scatter.dof + part * elsewhere.dof;
	double scale = (lent + effect.scatter.squares + part * elsewhere.squares) / dof;

	return (Estimate){effect.mean, sqrt(effect.variance * fmax(scale, LEAST_SCALE)), dof,
			  effect.count};
}

Estimate comparison_estimate(Comparison comparison, const Group *group, EffectMode mode)
{
	return effect_estimate(effect_read(comparison, group, mode), (Scatter){0});
}
