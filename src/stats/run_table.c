#include "stats/run_table.h"

#include <math.h>
#include <stdlib.h>

#include "stats/memory.h"

/* Chosen: the refinements forget it. */
static const double FIRST_GUESS = 0.02 * 0.02;
enum { REFINEMENTS = 3 };

double runs_unit(const RunTable *table)
{
	double samples = 0, weight = 0;

	for (size_t i = 0; table->weights && i < table->runs * table->functions; i++) {
		samples += table->samples[i];
		weight += table->weights[i];
	}
	return samples > 0 && weight > 0 ? weight / samples : 1;
}

double runs_cost(const RunTable *table, double unit, size_t run, size_t function)
{
	size_t at = run * table->functions + function;

	return table->weights ? table->weights[at] / unit : table->samples[at];
}

double runs_mean(const RunTable *table, double unit, size_t function)
{
	double sum = 0;

	for (size_t r = 0; r < table->runs; r++)
		sum += runs_cost(table, unit, r, function);
	return sum / table->runs;
}

SumsOfSquares runs_squares(const RunTable *table)
{
	double unit = runs_unit(table), own = FIRST_GUESS;
	double *counting = NEW(double, table->functions);
	size_t *chosen = NEW(size_t, table->functions), columns = 0;

	for (size_t f = 0; f < table->functions; f++) {
		double mean = runs_mean(table, unit, f);

		if (mean >= FEWEST_SAMPLES) {
			counting[columns] = 1 / mean;
			chosen[columns++] = f;
		}
	}

	double *values = NEW(double, table->runs *columns);
	SumsOfSquares *rows = NEW(SumsOfSquares, table->runs), sum = {0};
	Panel panel = {table->runs, columns, values, counting, NULL};

	for (size_t r = 0; r < table->runs; r++)
		for (size_t c = 0; c < columns; c++)
			values[r * columns + c] =
				log(runs_cost(table, unit, r, chosen[c]) + HALF_SAMPLE);
	for (int pass = 0; pass < REFINEMENTS; pass++) {
		panel_squares(&panel, own, rows);
		sum = (SumsOfSquares){0};
		for (size_t r = 0; r < table->runs; r++)
			squares_add(&sum, rows[r], INFINITY);
		own = squares_variances(sum).own;
	}
	free(rows);
	free(values);
	free(chosen);
	free(counting);
	return sum;
}

SumsOfSquares noise_squares(Noise noise)
{
	double dof = noise.runs / 2;

	return (SumsOfSquares){2 * noise.common * noise.common * dof, dof,
			       2 * noise.own * noise.own * dof, dof};
}
