#include "compare/effect.h"

#include <math.h>
#include <stdlib.h>

#include "compare/control.h"
#include "stats/memory.h"
#include "stats/run_table.h"

/* All constants here are tuned in tests/sim. */

static const double COLD_PART_OF_HOT = 0.25;
/* The degrees of freedom that the noise model is worth. A function's noise is mostly counting,
 * which is known. The board's speed is not. */
static const double FUNCTION_LENT_DOF = 10;
static const double COMMON_LENT_DOF = 4;
static const double SCALAR_LENT_DOF = 2;
static const double MOST_BORROWED_DOF = 16;
/* A few pairs that agree by luck must not pass for a quiet board. */
static const double LEAST_SCALE = 0.8;

/* On an exact board, a function that scatters this much more than the rest is on its own. */
static const double UNSTEADY_SCALE = 4;

bool comparison_includes(Comparison comparison, size_t pair)
{
	SearchPurpose purpose = comparison.set->pairs[pair].purpose;

	if (comparison.pairs == PAIRS_FRESH)
		return pair >= comparison.from &&
		       (purpose == SEARCH_CONFIRM || purpose == SEARCH_SIZE);
	return comparison.pairs == PAIRS_ALL || purpose == SEARCH_SIZE;
}

static double group_log_ratio(const Pair *pair, const Group *group, double cold_share)
{
	/* One floor for both sides: one that rose with the total would lift idle functions too. */
	double cold = cold_share * fmin(pair->totals[0], pair->totals[1]), costs[2];

	for (int side = 0; side < 2; side++)
		costs[side] =
			fmax(group_cost(group, pair, side), fmax(cold, HALF_SAMPLE / pair->repeat));
	return log(costs[1] / costs[0]);
}

static Loadings group_loadings(const PairSet *set, const Group *group, double cold_share)
{
	size_t count = group->count ? group->count : set->n_names;
	Loadings loadings = {0};

	for (int side = 0; side < 2; side++) {
		double least = fmax(cold_share * fmin(set->totals[0], set->totals[1]),
				    HALF_SAMPLE * set->n_pairs / set->repeats);
		double sum = fmax(group_mean(group, set, side), least);

		loadings.counting += 1 / sum;
		for (size_t i = 0; i < count; i++) {
			double share =
				pair_set_mean(set, side, group->count ? group->members[i] : i) /
				sum;

			loadings.own += share * share / 2;
		}
	}
	return loadings;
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
	double *values = NEW(double, 2 * set->n_pairs), *variances = values + set->n_pairs;
	Loadings loadings = group_loadings(set, group, cold_share);
	Control control = mode == EFFECT_RAW ? (Control){0} : control_for(set, group);
	double own = mode != EFFECT_OTHERS;
	double taken = own ? control_taken(&control) : -(control.weight > 0);
	double shift = 0, common = 0, all = 0;
	size_t count = 0;

	for (size_t r = 0; r < set->n_pairs && (own != 0 || taken != 0); r++) {
		const Pair *pair = &set->pairs[r];

		if (!comparison_includes(comparison, r))
			continue;

		double moved = control_shift(&control, set, group, r);
		double left = pow(own - taken, 2) * pair->noise.common / pair->repeat;

		values[count] = own * group_log_ratio(pair, group, cold_share) - taken * moved;
		variances[count] =
			left + (own * loadings_variance(loadings, pair->noise) +
				taken * taken * loadings_variance(control.loadings, pair->noise)) /
				       pair->repeat;
		effect->steady |= pair->noise.steadiness > 0;
		shift += moved;
		common += left;
		all += variances[count++];
	}
	if (count) {
		summarise(effect, values, variances, count);
		effect->lent = group->count
				       ? FUNCTION_LENT_DOF + (COMMON_LENT_DOF - FUNCTION_LENT_DOF) *
								     common / all
				       : COMMON_LENT_DOF;
		/* It is not known whether the control's shift is real: the variance of a mixture.
		 */
		effect->bias = own * control.real * (1 - control.real) *
			       pow(control.noise * shift / count, 2);
		/* Either end of a function's stretch may just catch a sample, and always the same.
		 */
		effect->bias += effect->steady * pow(loadings.counting, 2) / 12;
	}
	free(values);
}

static void read_scalar(Effect *effect, Comparison comparison, Name name)
{
	const PairSet *set = comparison.set;
	const Scalar *scalar = scalars_at(&set->sides[0]->catalog->scalars, name);
	double *values = NEW(double, 2 * set->n_pairs), *variances = values + set->n_pairs;
	size_t count = 0;

	for (size_t r = 0; r < set->n_pairs; r++) {
		double before = pair_cost(&set->pairs[r], 0, name),
		       after = pair_cost(&set->pairs[r], 1, name);

		if (!comparison_includes(comparison, r) || before <= 0 || after <= 0)
			continue;
		values[count] = log(scalar->higher_is_better ? before / after : after / before);
		variances[count++] = scalar->variance;
	}
	effect->lent = SCALAR_LENT_DOF;
	if (count)
		summarise(effect, values, variances, count);
	free(values);
}

Effect effect_read(Comparison comparison, const Group *group, EffectMode mode)
{
	Effect effect = {.variance = INFINITY, .lent = FUNCTION_LENT_DOF};

	if (!comparison.set || !comparison.set->n_pairs)
		return effect;

	double cold_share = comparison.set->no_floor
				    ? 0
				    : COLD_PART_OF_HOT * comparison.set->thresholds.hot_share;

	if (group_is_scalar(group))
		read_scalar(&effect, comparison, group->members[0]);
	else if (comparison.set->exact)
		effect = (Effect){group_log_ratio(comparison.set->pairs, group, cold_share), 1,
				  .lent = 1};
	else
		read_runs(&effect, comparison, group, mode, cold_share);
	return effect;
}

Estimate effect_estimate(Effect effect, Scatter elsewhere)
{
	double part = elsewhere.dof > MOST_BORROWED_DOF ? MOST_BORROWED_DOF / elsewhere.dof : 1;
	double squares = effect.scatter.squares + part * elsewhere.squares;
	double seen = effect.scatter.dof + part * elsewhere.dof;
	double lent =
		effect.steady && seen > 0 && squares > UNSTEADY_SCALE * seen ? 0 : effect.lent;
	double scale = fmax((lent + squares) / (lent + seen), LEAST_SCALE);

	return (Estimate){effect.mean, sqrt(effect.variance * scale + effect.bias), lent + seen,
			  effect.count};
}

Estimate comparison_estimate(Comparison comparison, const Group *group, EffectMode mode)
{
	return effect_estimate(effect_read(comparison, group, mode), (Scatter){0});
}

Estimate group_change(const PairSet *set, const Group *group)
{
	return comparison_estimate(ALL_PAIRS(set), group, EFFECT_PLAIN);
}

Estimate group_saving(const PairSet *set, const Group *group)
{
	Estimate change = group_change(set, group);

	change.mean = -change.mean;
	return change;
}
