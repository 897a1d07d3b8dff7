#include "stats/noise.h"

#include <math.h>

/* Chosen: a few hunts' worth. */
static const double MEMORY_RUNS = 200;
/* Derived, in standard errors: 2.6 to tell a slowdown from noise, and 1.65 to do so 19 times in 20.
 */
static const double RESOLVING_ERRORS = 4.25;
/* Derived: what is left of one function's own variance in a sum of four equal ones. */
static const double POOLED_OWN = 0.25;

static double blend(double known, double fresh, double share)
{
	return sqrt(known * known * (1 - share) + fresh * fresh * share);
}

Noise noise_merge(Noise known, Noise fresh)
{
	double runs = fmin(known.runs, MEMORY_RUNS) + fresh.runs;

	if (fresh.runs <= 0)
		return known;
	return (Noise){blend(known.common, fresh.common, fresh.runs / runs),
		       blend(known.own, fresh.own, fresh.runs / runs), runs};
}

double noise_benchmark_resolution(Noise noise, double samples, unsigned pairs)
{
	double variance = noise.common * noise.common + POOLED_OWN * noise.own * noise.own;

	return expm1(RESOLVING_ERRORS *
		     sqrt(2 * (variance + 1 / fmax(samples, 1)) / fmax(pairs, 1)));
}
