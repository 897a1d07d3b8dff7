/* The noise model. The log of a function's count in a run is its true cost, plus counting noise,
 * plus a term that all functions of the run share, plus a term of its own. */
#pragma once

#include <stddef.h>

/* Logs of counts, or of ratios of counts: a row per run or pair, a column per function. */
typedef struct {
	size_t rows, columns;
	const double *values;   /* at [row * columns + column] */
	const double *counting; /* per column: the variance that counting alone causes */
	const double *repeats;  /* per row: how many runs it sums; NULL for one each */
} Panel;

typedef struct {
	double common, own;
	double steadiness; /* the part of the counting variance that is absent: 0 for Poisson counts
			    */
} Variances;

/* Sums from which Variances follow. They can be added up over rows and panels. */
typedef struct {
	double common_sum, common_dof, own_sum, own_dof;
	double all_sum, all_dof; /* of all scatter, in units of the counting variance */
} SumsOfSquares;

/* Adds `more`, scaled down to at most `most_dof` degrees of freedom. */
void squares_add(SumsOfSquares *squares, SumsOfSquares more, double most_dof);
Variances squares_variances(SumsOfSquares squares);

/* Variances.steadiness: 0 unless the runs agree far too well for counts that vary at random. */
double squares_steadiness(SumsOfSquares squares);

/* What each row says of the noise. `own` is a first guess at Variances.own. */
void panel_squares(const Panel *panel, double own, SumsOfSquares *rows);

/*
 * Picks the columns that are likeliest to be unchanged, and so reveal the shared term: they moved
 * together, and no further than the board's noise goes. `odds` are those of each column's cost
 * having changed. Sets `weights` to a column's precision, or to 0 if it is left out.
 */
void panel_reference(const Panel *panel, Variances noise, const double *odds, double *weights);

/* The odds that `count` columns all changed alike, given the sum of the logs of their own odds. */
double reference_odds(double log_odds, size_t count);

/* The chance that a reference's shift is real, if the board alone gives it a variance of
 * `by_chance`. */
double reference_is_real(double shift, double by_chance, double odds);
