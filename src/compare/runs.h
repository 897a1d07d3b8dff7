/* Compares two sets of runs that are at hand, with the estimator that a hunt uses. */
#pragma once

#include "compare/thresholds.h"
#include "stats/noise.h"

typedef enum {
	COMPARE_UNPROVEN, /* under the threshold, not hot, or within the noise */
	COMPARE_SLOWER,
	COMPARE_FASTER,
	COMPARE_APPEARED, /* hot, and without a sample before: there is no ratio */
	COMPARE_VANISHED, /* was hot, and without a sample after */
} CompareVerdict;

typedef struct {
	CompareVerdict verdict;
	bool hot;
	double before, after;     /* mean samples a run */
	double change, low, high; /* fractions, always finite: 0.17 is 17% slower */
} Difference;

/* Both tables list the same functions in the same order. If they are `paired`, their runs of
 * the same number were made back to back. Fills one
 * Difference per function, and `total`. Intervals hold together, over all hot functions, 99 times
 * in 100. With one run a side the board's noise cannot be measured: intervals then cover counting
 * and the scatter among the functions, and nothing is SLOWER or FASTER. False without runs. */
bool compare_runs(const RunTable *before, const RunTable *after, bool paired, Thresholds thresholds,
		  Difference *functions, Difference *total);
