#include "compare/runs.h"

#include "compare/effect.h"
#include "stats/memory.h"
#include "stats/run_table.h"

#include <math.h>
#include <stdlib.h>

/* Chosen. Bonferroni's inequality shares it among the intervals. */
static const double MISS_CHANCE = 0.01;

/* Chosen: the raw change must show too, lest a function look slower because the rest got faster. */
static const double RAW_ERRORS = 2;

/* The mean of the runs whose number is `pair` modulo `pairs`. */
static void average_runs(const RunTable *table, double unit, size_t pair, size_t pairs,
			 double *costs)
{
	size_t count = (table->runs - pair + pairs - 1) / pairs;

	for (size_t f = 0; f < table->functions; f++) {
		costs[f] = 0;
		for (size_t r = pair; r < table->runs; r += pairs)
			costs[f] += runs_cost(table, unit, r, f) / count;
	}
}

/* Runs that were not made in pairs are matched up in order, which cancels nothing. */
static void add_runs(PairSet *set, const RunTable *before, const RunTable *after, Variances noise)
{
	size_t pairs = before->runs < after->runs ? before->runs : after->runs;
	double unit = (runs_unit(before) + runs_unit(after)) / 2;
	double *old = NEW(double, 2 * before->functions), *new = old + before->functions;

	for (size_t p = 0; p < pairs; p++) {
		average_runs(before, unit, p, pairs, old);
		average_runs(after, unit, p, pairs, new);
		pair_set_add_costs(set, (Pair){.repeat = 1, .n_names = before->functions},
				   (const double *[]){old, new}, noise);
	}
	free(old);
}

/* With one run a side, the scatter among the functions is all that shows of the noise. */
static double scatter_among_functions(const PairSet *set)
{
	double *ratios = NEW(double, set->n_names), counting = 0, mean = 0, squares = 0;
	size_t count = 0;

	for (Name name = 0; name < set->n_names; name++) {
		if (!pair_set_shows_noise(set, name))
			continue;
		ratios[count++] = pair_log_ratio(set->pairs, name);
		counting += pair_set_counting(set, name);
	}
	clip_outliers(ratios, count, 0);
	for (size_t i = 0; i < count; i++)
		mean += ratios[i] / count;
	for (size_t i = 0; i < count; i++)
		squares += pow(ratios[i] - mean, 2);
	free(ratios);
	return count > 1 ? fmax(squares - counting, 0) / (count - 1) : 0;
}

static Variances noise_of_pairs(const PairSet *set)
{
	SumsOfSquares squares = {0};

	for (size_t p = 0; p < set->n_pairs; p++)
		squares_add(&squares, set->pairs[p].squares, INFINITY);
	return squares_variances(squares);
}

/* Of the difference of two runs. */
static Variances noise_of_runs(const RunTable *before, const RunTable *after)
{
	SumsOfSquares squares = runs_squares(before);

	squares_add(&squares, runs_squares(after), INFINITY);
	squares.common_sum *= 2;
	squares.own_sum *= 2;
	return squares_variances(squares);
}

static Difference compare_group(const PairSet *set, Name name, double tail, bool repeated)
{
	Group group = group_of(name);
	Estimate change = group_change(set, &group);
	Estimate raw = comparison_estimate(ALL_PAIRS(set), &group, EFFECT_RAW);
	double margin = fmin(change.error * student_quantile(tail, change.dof), WIDEST_MARGIN);
	Difference row = {.before = group_mean(&group, set, 0),
			  .after = group_mean(&group, set, 1),
			  .change = expm1(change.mean),
			  .low = expm1(change.mean - margin),
			  .high = expm1(change.mean + margin)};

	row.hot = name == NO_NAME ? row.before > 0 || row.after > 0 : pair_set_is_hot(set, name);
	if (row.hot && (row.before == 0 || row.after == 0))
		row.verdict = row.before == 0 ? COMPARE_APPEARED : COMPARE_VANISHED;
	else if (row.hot && repeated &&
		 fabs(change.mean) >= fmax(margin, group_threshold_in(&group, set)) &&
		 raw.mean * copysign(1, change.mean) > RAW_ERRORS * raw.error)
		row.verdict = change.mean > 0 ? COMPARE_SLOWER : COMPARE_FASTER;
	return row;
}

bool compare_runs(const RunTable *before, const RunTable *after, bool paired, Thresholds thresholds,
		  Difference *functions, Difference *total)
{
	if (!before->runs || !after->runs)
		return false;

	Payload unknown = {.symbols = &(Symbol){0}};
	PairSet *set = pair_set_new(&unknown, &unknown, thresholds);
	Variances noise = noise_of_runs(before, after);
	bool repeated = before->runs + after->runs > 2;
	size_t intervals = 1;

	set->no_floor = true;
	add_runs(set, before, after, noise);
	if (!repeated)
		noise.own = scatter_among_functions(set);
	else if (paired)
		noise = noise_of_pairs(set);
	for (size_t p = 0; p < set->n_pairs; p++)
		set->pairs[p].noise = noise;
	for (Name name = 0; name < set->n_names; name++)
		intervals += pair_set_is_hot(set, name);
	*total = compare_group(set, NO_NAME, MISS_CHANCE / 2 / intervals, repeated);
	for (Name name = 0; name < set->n_names; name++)
		functions[name] = compare_group(set, name, MISS_CHANCE / 2 / intervals, repeated);
	pair_set_free(set);
	return true;
}
