#include "search/gauge.h"

#include <math.h>
#include <stdlib.h>

#include "stats/memory.h"
#include "stats/runs.h"

static const double COLD_PART_OF_HOT = 0.25;
/* The degrees of freedom that the noise model is worth. A function's noise is mostly counting,
 * which is known; that of the whole is mostly the board's, which is not. */
static const double FUNCTION_LENT_DOF = 10;
static const double WHOLE_LENT_DOF = 4;
static const double MOST_BORROWED_DOF = 16;
/* A few rows that agree by luck must not pass for a quiet board. */
static const double LEAST_SCALE = 0.8;

/* The variance of a row is (counting + own * Variances.own) / repeat. */
typedef struct {
	double counting, own;
} Blend;

/* The reference without the group that is being read. */
typedef struct {
	double weight;
	Blend blend;
} Others;

bool rows_include(Rows rows, size_t row)
{
	return !rows.fresh || (row >= rows.from && row < rows.to && rows.duel->rows[row].confirms);
}

static double group_log_ratio(const Row *row, const Group *group, double cold_share)
{
	double costs[2];

	for (int side = 0; side < 2; side++)
		costs[side] = fmax(group_cost(group, row, side),
				   fmax(cold_share * row->totals[side], HALF_SAMPLE / row->repeat));
	return log(costs[1] / costs[0]);
}

static Blend group_blend(const Duel *duel, const Group *group, double cold_share)
{
	size_t count = group->count ? group->count : duel->n_names;
	Blend blend = {0};

	for (int side = 0; side < 2; side++) {
		double least = fmax(cold_share * duel->totals[side],
				    HALF_SAMPLE * duel->n_rows / duel->repeats);
		double sum = fmax(group_mean(group, duel, side), least);

		blend.counting += 1 / sum;
		for (size_t i = 0; i < count; i++) {
			double share =
				duel_mean(duel, side, group->count ? group->members[i] : i) / sum;

			blend.own += share * share / 2;
		}
	}
	return blend;
}

static Others others_of(const Duel *duel, const Group *group)
{
	Reference rest = duel->reference;

	for (size_t i = 0; i < group->count; i++) {
		double weight = duel_weight(duel, group->members[i]);

		if (weight == 0)
			continue;
		rest.weight -= weight;
		rest.square_weight -= weight * weight;
		rest.counting -= weight * weight * duel_counting(duel, group->members[i]);
	}
	if (!group->count || rest.weight <= 1e-6 * duel->reference.weight)
		return (Others){0};

	double square = rest.weight * rest.weight;

	return (Others){rest.weight, {rest.counting / square, rest.square_weight / square}};
}

static double others_log_ratio(const Duel *duel, size_t row, const Group *group, Others others)
{
	double sum = duel->reference.sums[row];

	for (size_t i = 0; i < group->count; i++) {
		double weight = duel_weight(duel, group->members[i]);

		if (weight > 0)
			sum -= weight * row_log_ratio(&duel->rows[row], group->members[i]);
	}
	return sum / others.weight;
}

static double blend_variance(Blend blend, const Row *row)
{
	return blend.counting + blend.own * row->noise.own;
}

/* How much of the reference's `shifts` to take off the group's log ratios. */
static double part_to_take(Rows rows, const double *shifts, Others others, GaugeMode mode,
			   double *shared)
{
	double runs = 0, shift = 0, variance = 0, common = 0;

	for (size_t r = 0; r < rows.duel->n_rows; r++) {
		const Row *row = &rows.duel->rows[r];

		if (!rows_include(rows, r))
			continue;
		runs += row->repeat;
		shift += row->repeat * shifts[r];
		variance += row->repeat * blend_variance(others.blend, row);
		common += row->repeat * row->noise.common;
	}
	if (runs == 0 || mode == GAUGE_RAW)
		return 0;
	if (mode == GAUGE_OTHERS)
		return -1;

	Shift guess = reference_shift(shift / runs, runs, variance / runs, common / runs);
	bool same_way = (mode == GAUGE_SLOWER && shift > 0) || (mode == GAUGE_FASTER && shift < 0);

	/* A real shift is taken off only where that makes the group's change smaller. */
	*shared = guess.real;
	return (1 - guess.real) * guess.noise + (same_way ? guess.real : 0);
}

static void summarise(Reading *reading, double *values, const double *variances, size_t count)
{
	double precision = 0, sum = 0;

	for (size_t i = 0; i < count; i++)
		precision += 1 / variances[i];
	clip_outliers(values, count, sqrt(count / precision));
	for (size_t i = 0; i < count; i++)
		sum += values[i] / variances[i];
	reading->mean = sum / precision;
	reading->variance = 1 / precision;
	reading->count = count;
	reading->scatter.dof = count - 1.0;
	for (size_t i = 0; i < count; i++)
		reading->scatter.squares += pow(values[i] - reading->mean, 2) / variances[i];
}

static void read_runs(Reading *reading, Rows rows, const Group *group, GaugeMode mode,
		      double cold_share)
{
	const Duel *duel = rows.duel;
	double *shifts = NEW(double, 3 * duel->n_rows);
	double *values = shifts + duel->n_rows, *variances = values + duel->n_rows;
	Blend blend = group_blend(duel, group, cold_share);
	Others others = others_of(duel, group);
	double own = mode == GAUGE_OTHERS ? 0 : 1, taken = 0;
	size_t count = 0;

	if (others.weight > 0) {
		for (size_t r = 0; r < duel->n_rows; r++)
			shifts[r] = others_log_ratio(duel, r, group, others);
		taken = part_to_take(rows, shifts, others, mode, &reading->shared);
	}
	for (size_t r = 0; r < duel->n_rows && (own != 0 || taken != 0); r++) {
		const Row *row = &duel->rows[r];

		if (!rows_include(rows, r))
			continue;
		values[count] = own * group_log_ratio(row, group, cold_share) - taken * shifts[r];
		variances[count++] = (own * blend_variance(blend, row) +
				      taken * taken * blend_variance(others.blend, row) +
				      (own - taken) * (own - taken) * row->noise.common) /
				     row->repeat;
	}
	if (count)
		summarise(reading, values, variances, count);
	free(shifts);
}

Reading gauge_read(Rows rows, const Group *group, GaugeMode mode, double hot_share)
{
	Reading reading = {.variance = INFINITY, .whole = !group->count};
	double cold_share = COLD_PART_OF_HOT * hot_share;

	if (!rows.duel || !rows.duel->n_rows)
		return reading;
	if (rows.duel->exact)
		reading = (Reading){group_log_ratio(rows.duel->rows, group, cold_share), 1};
	else
		read_runs(&reading, rows, group, mode, cold_share);
	if (mode == GAUGE_FASTER)
		reading.mean = -reading.mean;
	return reading;
}

Estimate gauge_estimate(Reading reading, Scatter elsewhere)
{
	double lent = reading.whole ? WHOLE_LENT_DOF : FUNCTION_LENT_DOF;
	double part = elsewhere.dof > MOST_BORROWED_DOF ? MOST_BORROWED_DOF / elsewhere.dof : 1;
	double dof = lent + reading.scatter.dof + part * elsewhere.dof;
	double scale = (lent + reading.scatter.squares + part * elsewhere.squares) / dof;

	return (Estimate){reading.mean, sqrt(reading.variance * fmax(scale, LEAST_SCALE)), dof,
			  reading.count};
}
