/* How much a board's runs of one payload differ from each other. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Repeated runs of one payload. The count of function f in run r is at [r * functions + f]. */
typedef struct {
	size_t runs, functions;
	const double *samples;
	const double *weights; /* summed periods; NULL where all samples weigh the same */
} RunTable;

/* Standard deviations of one run, as fractions, beyond what counting samples explains. */
typedef struct {
	double common; /* of the factor that all functions of a run share */
	double own;    /* of each function by itself */
	double runs;   /* how many runs the estimate rests on; 0 when nothing is known */
} Noise;

/* Folds a new estimate into what was known, which counts for at most 200 runs and so fades. */
Noise noise_merge(Noise known, Noise fresh);

/* The smallest slowdown, as a fraction, that `pairs` pairs of runs show 19 times in 20, of a
 * benchmark with `samples` samples a run. */
double noise_benchmark_resolution(Noise noise, double samples, unsigned pairs);
