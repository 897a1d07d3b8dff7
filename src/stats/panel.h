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
} Variances;

/* Sums from which Variances follow. They can be added up over rows and panels. */
typedef struct {
	double common_sum, common_dof, own_sum, own_dof;
} SumsOfSquares;

/* Adds `more`, scaled down to at most `most_dof` degrees of freedom. */
void squares_add(SumsOfSquares *squares, SumsOfSquares more, double most_dof);
Variances squares_variances(SumsOfSquares squares);

/* What each row says of the noise. `own` is a first guess at Variances.own. */
void panel_squares(const Panel *panel, double own, SumsOfSquares *rows);

/* Picks the columns that moved together, and so reveal the shared term. `trust` says how likely
 * each is to be unchanged. Sets `weights` to a column's precision, or to 0 if it is left out. */
void panel_reference(const Panel *panel, double own, const double *trust, double *weights);

/* What a reference says about the shared term, given that it moved by `shift` over `count` rows,
 * each of which measures it with `variance`. */
typedef struct {
	double noise; /* the part of the shift to put down to the board, if none of it is real */
	double real;  /* the chance that the reference's own cost changed */
} Shift;

Shift reference_shift(double shift, double count, double variance, double common);
