#include "stats/panel.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "stats/evidence.h"
#include "stats/memory.h"

/* All are tuned in tests/sim. */

/* Added to each column's variance when weighing, so that no one function outweighs the others. */
static const double EVENING_VARIANCE = 0.03 * 0.03;
static const double INLIER_DEVIATIONS = 2.5;
/* A single residual counts for at most this many variances. */
static const double RESIDUAL_CAP = 25;
/* How often, and by how much, a change shifts most functions of a benchmark at once. */
static const double SHIFT_ODDS = 0.05;
static const double SHIFT_VARIANCE = 0.2 * 0.2;

/* The density of a changed function's log ratio, and the chance that two change by the same. */
static const double CHANGE_DENSITY = 1;
static const double COINCIDENCE = 0.4;

/* A board is exact if it scatters under this part of what counting would, and if counting gives
 * that little with a chance under this. It is then credited with that scatter, times a margin.
 * The suite's programs scatter by about 0.04 on the virtual board, as their periods differ. */
static const double EXACT_SCATTER = 0.1;
static const double EXACT_CHANCE = 1e-6;
static const double EXACT_MARGIN = 3;

enum { MOST_CENTRES = 32 };

void squares_add(SumsOfSquares *squares, SumsOfSquares more, double most_dof)
{
	double common = more.common_dof > most_dof ? most_dof / more.common_dof : 1;
	double own = more.own_dof > most_dof ? most_dof / more.own_dof : 1;

	squares->common_sum += common * more.common_sum;
	squares->common_dof += common * more.common_dof;
	squares->own_sum += own * more.own_sum;
	squares->own_dof += own * more.own_dof;
	squares->all_sum += more.all_sum;
	squares->all_dof += more.all_dof;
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

/* By Chernoff's bound, a chi-square of d degrees is under s d with a chance of (e s)^(d/2) at most.
 */
double squares_steadiness(SumsOfSquares squares)
{
	double scatter = mean_square(squares.all_sum, squares.all_dof);

	return scatter > 0 && scatter < EXACT_SCATTER &&
			       pow(M_E * scatter, squares.all_dof / 2) < EXACT_CHANCE
		       ? 1 - EXACT_MARGIN * scatter
		       : 0;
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
			/* Whole numbers can agree by rounding, which has a variance of 1/12. */
			rows[r].all_sum +=
				repeats * pow(values[c] - means[c], 2) / panel->counting[c] +
				dof * panel->counting[c] / (24 * repeats);
			rows[r].all_dof += dof;
		}
	}
	free(means);
}

static double normal_density(double value, double variance)
{
	return exp(-value * value / (2 * variance)) / sqrt(2 * M_PI * variance);
}

/* The log of the evidence for unchanged columns lying at that of number `centre`. */
static double cluster_score(const double *means, const double *variances, const double *odds,
			    size_t count, size_t centre, double common)
{
	double score = 0, precision = 0, sum = 0;

	for (size_t c = 0; c < count; c++) {
		double variance = variances[c] + (c == centre ? 0 : variances[centre] / 2);
		double distance = means[c] - means[centre];

		score += log1p(normal_density(distance, variance) / (odds[c] * CHANGE_DENSITY));
		if (distance * distance <= INLIER_DEVIATIONS * INLIER_DEVIATIONS * variance) {
			precision += 1 / variances[c];
			sum += means[c] / variances[c];
		}
	}

	double shift = sum / precision, by_chance = common + 1 / precision;

	return score +
	       log(DBL_MIN +
		   sqrt(2 * M_PI / precision) *
			   (normal_density(shift, by_chance) +
			    SHIFT_ODDS * normal_density(shift, by_chance + SHIFT_VARIANCE)));
}

void panel_reference(const Panel *panel, Variances noise, const double *odds, double *weights)
{
	size_t count = panel->columns, centre = 0;
	double *means = NEW(double, 2 * count), *variances = means + count;
	double runs = column_means(panel, means), precision = 0, best = -INFINITY;

	for (size_t c = 0; c < count; c++) {
		weights[c] = 1 / (panel->counting[c] + noise.own + 1e-12);
		variances[c] = 1 / (weights[c] * runs);
		precision += 1 / variances[c];
	}
	for (size_t c = 0; c < count; c += 1 + count / MOST_CENTRES) {
		double score = cluster_score(means, variances, odds, count, c, noise.common / runs);

		centre = score > best ? c : centre;
		best = fmax(best, score);
	}
	for (size_t c = 0; c < count; c++)
		if (fabs(means[c] - means[centre]) >
		    INLIER_DEVIATIONS * sqrt(variances[c] + 2 / precision))
			weights[c] = 0;
	free(means);
}

double reference_odds(double log_odds, size_t count)
{
	return SHIFT_ODDS + exp(log_odds) * pow(COINCIDENCE, count - 1.0);
}

/* Bayes' rule between two normal densities: of the board's noise, and of that plus a real shift. */
double reference_is_real(double shift, double by_chance, double odds)
{
	double if_real = by_chance + SHIFT_VARIANCE;

	return 1 / (1 + sqrt(if_real / by_chance) / odds *
				exp(shift * shift / 2 * (1 / if_real - 1 / by_chance)));
}
