#include "stats/evidence.h"

#include <math.h>
#include <stdlib.h>

#include "stats/memory.h"

/* Tuned in tests/sim: the variance of the prior on effects, in units of the noise's variance. */
static const double EFFECT_VARIANCE = 3;

/* Chosen: it touches 1.2% of normal values. */
static const double CLIP_DEVIATIONS = 2.5;

/* Derived: one over the third quartile of the normal distribution. */
static const double MAD_TO_DEVIATION = 1.4826;

double evidence_above_zero(Estimate estimate)
{
	if (estimate.mean <= 0)
		return 0;
	if (estimate.error == 0)
		return INFINITY;

	double t = estimate.mean / estimate.error;
	double u = t * t / estimate.dof;
	double k = 1 + estimate.count * EFFECT_VARIANCE;

	return pow((1 + u) / (1 + u / k), (estimate.dof + 1) / 2) / sqrt(k);
}

double evidence_margin(Estimate estimate, double level)
{
	if (estimate.error == 0)
		return 0;

	double k = 1 + estimate.count * EFFECT_VARIANCE;
	/* With very few observations no t reaches the level; the interval is then merely huge. */
	double ratio = fmin(pow(level * sqrt(k), 2 / (estimate.dof + 1)), 0.99 * k);

	return estimate.error * sqrt(estimate.dof * (ratio - 1) / (1 - ratio / k));
}

double evidence_for_size(Estimate estimate, double size)
{
	double lead = estimate.mean - size / 2;

	if (estimate.error == 0)
		return lead > 0 ? INFINITY : -INFINITY;
	/* The variance is itself an estimate, which the last factor allows for. */
	return size * lead / (estimate.error * estimate.error) * estimate.dof / (estimate.dof + 1);
}

double normal_tail(double z)
{
	return erfc(z / M_SQRT2) / 2;
}

double student_quantile(double tail, double dof)
{
	double low = 0, high = 10;

	while (high - low > 1e-6) {
		double z = (low + high) / 2;

		if (normal_tail(z) > tail)
			low = z;
		else
			high = z;
	}
	return sqrt(dof * expm1(low * low / (dof - 0.5)));
}

static double sort_for_median(double *values, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		double value = values[i];
		size_t at = i;

		for (; at && values[at - 1] > value; at--)
			values[at] = values[at - 1];
		values[at] = value;
	}
	return (values[count / 2] + values[(count - 1) / 2]) / 2;
}

void clip_outliers(double *values, size_t count, double least_deviation)
{
	double least = INFINITY, most = -INFINITY;

	for (size_t i = 0; i < count; i++) {
		least = values[i] < least ? values[i] : least;
		most = values[i] > most ? values[i] : most;
	}
	if (count < 3 || most - least <= CLIP_DEVIATIONS * least_deviation)
		return;

	double *scratch = COPY(values, count);
	double median = sort_for_median(scratch, count);

	for (size_t i = 0; i < count; i++)
		scratch[i] = fabs(scratch[i] - median);

	double deviation = MAD_TO_DEVIATION * sort_for_median(scratch, count);
	double reach = CLIP_DEVIATIONS * fmax(deviation, least_deviation);

	for (size_t i = 0; i < count; i++)
		values[i] = fmin(fmax(values[i], median - reach), median + reach);
	free(scratch);
}
