#include "stats/panel.h"

#include <math.h>
#include <stdlib.h>

#include "stats/evidence.h"
#include "stats/memory.h"

/* All are tuned in tests/sim. */

/* Added to each column's variance when weighing, so that no one function outvotes the others. */
static const double EVENING_VARIANCE = 0.03 * 0.03;
static const double INLIER_DEVIATIONS = 2.5;
/* A single residual counts for at most this many variances. */
static const double RESIDUAL_CAP = 25;
/* How often, and by how much, a change shifts most functions of a benchmark at once. */
static const double SHIFT_ODDS = 0.05;
static const double SHIFT_VARIANCE = 0.12 * 0.12;

void squares_add(SumsOfSquares *squares, SumsOfSquares more, double most_dof)
{
	double common = more.common_dof > most_dof ? most_dof / more.common_dof : 1;
	double own = more.own_dof > most_dof ? most_dof / more.own_dof : 1;

	squares->common_sum += common * more.common_sum;
	squares->common_dof += common * more.common_dof;
	squares->own_sum += own * more.own_sum;
	squares->own_dof += own * more.own_dof;
}

/* A lone function has no noise of its own to see: its sums then hold rounding errors alone. */
static double mean_square(double sum, double dof)
{
	return sum > 0 && dof > 1e-6 ? sum / dof : 0;
}

Variances squares_variances(SumsOfSquares squares)
{
	return (Variances){mean_square(squares.common_sum, squares.common_dof),
			   mean_square(squares.own_sum, squares.own_dof)};
}

static double repeats_of(const Panel *panel, size_t row)
{
	return panel->repeats ? panel->repeats[row] : 1;
}

/* Returns the number of runs in all rows together. */
static double column_means(const Panel *panel, double *means)
{
	double runs = 0;

	for (size_t r = 0; r < panel->rows; r++) {
		double repeats = repeats_of(panel, r);

		runs += repeats;
		for (size_t c = 0; c < panel->columns; c++)
			means[c] += repeats * panel->values[r * panel->columns + c];
	}
	for (size_t c = 0; c < panel->columns; c++)
		means[c] /= runs;
	return runs;
}

/* A two-way analysis of variance, by the method of moments, less what counting explains. */
void panel_squares(const Panel *panel, double own, SumsOfSquares *rows)
{
	double *means = NEW(double, 2 * panel->columns), *weights = means + panel->columns;
	double runs = column_means(panel, means), precision = 0;

	for (size_t c = 0; c < panel->columns; c++) {
		weights[c] = 1 / (panel->counting[c] + own + 1e-12);
		precision += weights[c];
	}
	for (size_t r = 0; r < panel->rows; r++) {
		const double *values = panel->values + r * panel->columns;
		double repeats = repeats_of(panel, r), dof = 1 - repeats / runs, shared = 0;

		rows[r] = (SumsOfSquares){0};
		if (panel->rows < 2 || !panel->columns)
			continue;
		for (size_t c = 0; c < panel->columns; c++)
			shared += weights[c] * (values[c] - means[c]) / precision;
		rows[r].common_sum = repeats * shared * shared - dof / precision;
		rows[r].common_dof = dof;

		for (size_t c = 0; c < panel->columns; c++) {
			double residual = values[c] - means[c] - shared;
			double free_part = dof * (1 - weights[c] / precision);
			double yardstick = own + EVENING_VARIANCE;
			/* A column that is mostly counting noise says little of the rest. */
			double clarity = yardstick / (panel->counting[c] + yardstick);
			double square = fmin(repeats * residual * residual,
					     RESIDUAL_CAP * (panel->counting[c] + yardstick));

			rows[r].own_sum +=
				clarity * clarity * (square - free_part * panel->counting[c]);
			rows[r].own_dof += clarity * clarity * free_part;
		}
	}
	free(means);
}

/* The value with the least weighted distance to the others. */
static double weighted_median(const double *values, const double *weights, size_t count)
{
	double best = 0, least = INFINITY;

	for (size_t i = 0; i < count; i++) {
		double distance = 0;

		for (size_t j = 0; j < count; j++)
			distance += weights[j] * fabs(values[j] - values[i]);
		if (distance < least) {
			least = distance;
			best = values[i];
		}
	}
	return best;
}

void panel_reference(const Panel *panel, double own, const double *trust, double *weights)
{
	double *means = NEW(double, panel->columns);
	double runs = column_means(panel, means), precision = 0;

	for (size_t c = 0; c < panel->columns; c++) {
		weights[c] = trust[c] / (panel->counting[c] + own + EVENING_VARIANCE);
		precision += 1 / (panel->counting[c] + own + 1e-12);
	}

	double centre = weighted_median(means, weights, panel->columns);

	for (size_t c = 0; c < panel->columns; c++) {
		double variance = panel->counting[c] + own + 1e-12;
		double reach = INLIER_DEVIATIONS * sqrt((variance + 2 / precision) / runs);

		weights[c] = fabs(means[c] - centre) <= reach ? 1 / variance : 0;
	}
	free(means);
}

/* Bayes' rule between two normal densities: of the board's noise, and of that plus a real shift. */
Shift reference_shift(double shift, double count, double variance, double common)
{
	double by_chance = (variance + common) / count;
	double if_real = by_chance + SHIFT_VARIANCE;
	double odds_against = sqrt(if_real / by_chance) / SHIFT_ODDS *
			      exp(shift * shift / 2 * (1 / if_real - 1 / by_chance));

	return (Shift){.noise = common / (common + variance), .real = 1 / (1 + odds_against)};
}
