#include "stats/compare.h"

#include <math.h>
#include <stdlib.h>

#include "stats/evidence.h"
#include "stats/memory.h"
#include "stats/runs.h"

static const double MISS_CHANCE = 0.01;
/* How many degrees of freedom the other functions lend to one function's variance. */
static const double LENT_DOF = 4;
/* The raw change must show too, lest a function look slower because the rest got faster. */
static const double RAW_ERRORS = 2;
static const double WIDEST_MARGIN = 10;

typedef struct {
	const RunTable *tables[2];
	double unit, totals[2];
	Variances noise;
	double *weights; /* per function: its precision in the reference, or 0 */
	double precision;
	double *sums[2];   /* per run: the reference's weighted sum of logs */
	double *series[2]; /* per run: scratch */
	double tail;       /* of one interval, on one side */
	bool repeated;
} Sides;

static double log_cost(const Sides *sides, int side, size_t run, size_t function)
{
	return log(runs_cost(sides->tables[side], sides->unit, run, function) + HALF_SAMPLE);
}

static double per_difference(const Sides *sides)
{
	return 1.0 / sides->tables[0]->runs + 1.0 / sides->tables[1]->runs;
}

static double counting_variance(const Comparison *row)
{
	return (1 / (row->before + HALF_SAMPLE) + 1 / (row->after + HALF_SAMPLE)) / 2;
}

/* With one run a side, the scatter among the functions is all that shows of the noise. */
static double scatter_among(const double *ratios, const double *counting, size_t count)
{
	double *clipped = COPY(ratios, count);
	double mean = 0, excess = 0;

	clip_outliers(clipped, count, 0);
	for (size_t i = 0; i < count; i++)
		mean += clipped[i] / count;
	for (size_t i = 0; count > 1 && i < count; i++)
		excess += (pow(clipped[i] - mean, 2) - counting[i]) / (count - 1);
	free(clipped);
	return fmax(excess / 2, 0);
}

static void choose_reference(Sides *sides, const Comparison *rows)
{
	size_t functions = sides->tables[0]->functions, count = 0;
	size_t *chosen = NEW(size_t, functions);
	double *ratios = NEW(double, 4 * functions), *counting = ratios + functions;
	double *trust = counting + functions, *weights = trust + functions;
	double spread = per_difference(sides);

	for (size_t f = 0; f < functions; f++) {
		if (rows[f].before <= REFERENCE_SHARE * sides->totals[0] ||
		    rows[f].after <= REFERENCE_SHARE * sides->totals[1])
			continue;
		ratios[count] = log(rows[f].after / rows[f].before);
		counting[count] = counting_variance(&rows[f]) * spread;
		trust[count] = 1;
		chosen[count++] = f;
	}
	if (!sides->repeated)
		sides->noise.own = scatter_among(ratios, counting, count);
	panel_reference(&(Panel){1, count, ratios, counting, NULL}, sides->noise.own * spread,
			trust, weights);

	for (size_t i = 0; i < count; i++) {
		double weight = weights[i] * spread;

		sides->weights[chosen[i]] = weight;
		sides->precision += weight;
		for (int side = 0; side < 2; side++)
			for (size_t r = 0; r < sides->tables[side]->runs; r++)
				sides->sums[side][r] +=
					weight * log_cost(sides, side, r, chosen[i]);
	}
	free(ratios);
	free(chosen);
}

/* The difference of the two series' means. One run's variance is expected to be `expected`. */
static Estimate difference(const Sides *sides, double expected, double counting)
{
	double means[2] = {0}, squares = LENT_DOF * expected, dof = LENT_DOF;

	for (int side = 0; side < 2; side++) {
		size_t runs = sides->tables[side]->runs;

		for (size_t r = 0; r < runs; r++)
			means[side] += sides->series[side][r] / runs;
		for (size_t r = 0; r < runs; r++)
			squares += pow(sides->series[side][r] - means[side], 2);
		dof += runs - 1;
	}
	return (Estimate){.mean = means[1] - means[0],
			  .error = sqrt(fmax(squares / dof, counting) * per_difference(sides)),
			  .dof = dof};
}

/* Fills the series with `own` times the function's log, less `taken` times the reference's. */
static void fill_series(Sides *sides, size_t function, double own, double taken)
{
	double weight = sides->weights[function], precision = sides->precision - weight;

	for (int side = 0; side < 2; side++) {
		for (size_t r = 0; r < sides->tables[side]->runs; r++) {
			double value = log_cost(sides, side, r, function);
			double others = sides->sums[side][r] - weight * value;

			sides->series[side][r] =
				own * value - (taken ? taken * others / precision : 0);
		}
	}
}

static void conclude(const Sides *sides, Comparison *row, Estimate change, Estimate raw,
		     double threshold)
{
	double margin =
		fmin(change.error * student_quantile(sides->tail, change.dof), WIDEST_MARGIN);

	row->change = expm1(change.mean);
	row->low = expm1(change.mean - margin);
	row->high = expm1(change.mean + margin);
	if (!row->hot)
		return;
	if (row->before == 0 || row->after == 0)
		row->verdict = row->before == 0 ? COMPARE_APPEARED : COMPARE_VANISHED;
	else if (!sides->repeated || fabs(change.mean) < fmax(margin, log1p(threshold)))
		row->verdict = COMPARE_UNPROVEN;
	else if (change.mean > 0 && raw.mean > RAW_ERRORS * raw.error)
		row->verdict = COMPARE_SLOWER;
	else if (change.mean < 0 && raw.mean < -RAW_ERRORS * raw.error)
		row->verdict = COMPARE_FASTER;
}

static void compare_function(Sides *sides, size_t function, Comparison *row, double threshold)
{
	double counting = counting_variance(row), alone = counting + sides->noise.own;
	double precision = sides->precision - sides->weights[function];

	fill_series(sides, function, 1, 0);

	Estimate raw = difference(sides, alone + sides->noise.common, counting), change = raw;

	if (precision > 1 && sides->repeated) {
		fill_series(sides, function, 0, -1);

		Shift shift =
			reference_shift(difference(sides, 0, 0).mean, 1 / per_difference(sides),
					1 / precision, sides->noise.common);
		double taken = (1 - shift.real) * shift.noise;
		double left = taken * taken / precision + pow(1 - taken, 2) * sides->noise.common;

		fill_series(sides, function, 1, taken);
		change = difference(sides, alone + left, counting);
	}
	conclude(sides, row, change, raw, threshold);
}

static void compare_total(Sides *sides, const Comparison *rows, Comparison *total, double threshold)
{
	size_t functions = sides->tables[0]->functions;
	double concentration = 0;

	*total = (Comparison){.before = sides->totals[0], .after = sides->totals[1]};
	total->hot = total->before > 0 || total->after > 0;
	for (size_t f = 0; total->before > 0 && f < functions; f++)
		concentration += pow(rows[f].before / total->before, 2);
	for (int side = 0; side < 2; side++) {
		for (size_t r = 0; r < sides->tables[side]->runs; r++) {
			double sum = HALF_SAMPLE;

			for (size_t f = 0; f < functions; f++)
				sum += runs_cost(sides->tables[side], sides->unit, r, f);
			sides->series[side][r] = log(sum);
		}
	}

	double counting = counting_variance(total);
	Estimate change = difference(
		sides, counting + sides->noise.common + concentration * sides->noise.own, counting);

	conclude(sides, total, change, change, threshold);
}

bool compare_runs(const RunTable *before, const RunTable *after, Thresholds thresholds,
		  Comparison *functions, Comparison *total)
{
	if (!before->runs || !after->runs)
		return false;

	Sides sides = {.tables = {before, after}, .repeated = before->runs + after->runs > 2};
	Tally tally = runs_tally(before);
	size_t intervals = 1;

	tally_add(&tally, runs_tally(after), INFINITY);
	sides.noise = tally_variances(tally);
	sides.unit = (runs_unit(before) + runs_unit(after)) / 2;
	for (size_t f = 0; f < before->functions; f++) {
		functions[f] = (Comparison){.before = runs_mean(before, sides.unit, f),
					    .after = runs_mean(after, sides.unit, f)};
		sides.totals[0] += functions[f].before;
		sides.totals[1] += functions[f].after;
	}
	for (Comparison *row = functions; row < functions + before->functions; row++) {
		row->hot = (row->before > 0 &&
			    row->before >= thresholds.hot_share * sides.totals[0]) ||
			   (row->after > 0 && row->after >= thresholds.hot_share * sides.totals[1]);
		intervals += row->hot;
	}
	sides.tail = MISS_CHANCE / 2 / intervals;

	sides.weights = NEW(double, before->functions + 2 * (before->runs + after->runs));
	sides.sums[0] = sides.weights + before->functions;
	sides.sums[1] = sides.sums[0] + before->runs;
	sides.series[0] = sides.sums[1] + after->runs;
	sides.series[1] = sides.series[0] + before->runs;
	choose_reference(&sides, functions);
	for (size_t f = 0; f < before->functions; f++)
		compare_function(&sides, f, &functions[f], thresholds.function_threshold);
	compare_total(&sides, functions, total, thresholds.benchmark_threshold);
	free(sides.weights);
	return true;
}
