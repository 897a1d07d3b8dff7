#include "compare/experiment.h"

#include "stats/memory.h"

#include <math.h>
#include <stdlib.h>

/* All constants here are tuned in tests/sim/layouts.c. The chances are those of one look. */
static const double SURVIVAL_TAIL = 0.005;
static const double LUCK_TAIL = 0.0025;
/* The degrees of freedom that the runs' own errors are worth, beside the layouts' scatter. */
static const double LENT_DOF = 2;
/* The hunt's size has an error of its own, so the true one may be only this part of it. */
static const double SURE_PART = 0.75;

/* For a cliff that either side falls over: the layouts, and the standard errors, that it takes. */
enum { FEWEST_FOR_BALANCE = 16 };
static const double BALANCE_ERRORS = 3;

/* Derived from Wald's bound: either answer is wrong once in e^this at most. */
static const double DECIDING_EVIDENCE = 5;
enum { FEWEST_PAIRS = 3 };

Estimate layouts_estimate(const LayoutEffect *layouts, size_t count)
{
	double mean = 0, squares = 0, dof = count - 1.0 + LENT_DOF;

	for (size_t i = 0; i < count; i++)
		mean += layouts[i].mean / count;
	for (size_t i = 0; i < count; i++)
		squares += pow(layouts[i].mean - mean, 2) +
			   LENT_DOF * pow(layouts[i].error, 2) / count;
	return (Estimate){mean, count ? sqrt(squares / dof / count) : INFINITY, dof, count};
}

/* Where all functions slow alike, the allowance for the board's speed could pass for luck. */
static double taken_for_the_board(const LayoutEffect *layouts, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += layouts[i].raw - layouts[i].mean;
	return count ? fmax(sum / count, 0) : 0;
}

static int compare_means(const void *one, const void *other)
{
	double a = ((const LayoutEffect *)one)->mean, b = ((const LayoutEffect *)other)->mean;

	return (a > b) - (a < b);
}

/*
 * Where most layouts push one side or the other over a cliff, their mean is known only roughly. But
 * then the best quarter gains what the worst loses, and a real slowdown would be added to both.
 */
static bool is_balanced(const LayoutEffect *layouts, size_t count, double size, double cut)
{
	LayoutEffect *sorted = NEW(LayoutEffect, count);
	size_t quarter = count / 4;

	for (size_t i = 0; i < count; i++)
		sorted[i] = layouts[i];
	qsort(sorted, count, sizeof *sorted, compare_means);

	Estimate best = layouts_estimate(sorted, quarter);
	Estimate worst = layouts_estimate(sorted + count - quarter, quarter);
	double middle = (best.mean + worst.mean) / 2, error = hypot(best.error, worst.error) / 2;

	free(sorted);
	return best.mean < -size / 2 && worst.mean > size / 2 &&
	       middle + BALANCE_ERRORS * error < cut;
}

Ruling layouts_rule(const LayoutEffect *layouts, size_t count, Slowdown slowdown, bool is_last)
{
	Estimate all = layouts_estimate(layouts, count);
	double taken = taken_for_the_board(layouts, count);
	double cut = fmin(slowdown.threshold, slowdown.size / 2);
	double ruled_out = fmin(comparison_target(slowdown.threshold), SURE_PART * slowdown.size);

	/* Beside a tall cliff, no budget would rule out a slowdown that is just over the threshold.
	 */
	if (is_last)
		ruled_out = fmax(ruled_out, slowdown.size / 2);
	if (count >= FEWEST_LAYOUTS && all.mean >= cut &&
	    all.mean > all.error * student_quantile(SURVIVAL_TAIL, all.dof))
		return RULING_YES;
	if (count >= FEWEST_LAYOUTS_FOR_LUCK && all.mean + taken < cut &&
	    all.mean + all.error * student_quantile(LUCK_TAIL, all.dof) < ruled_out)
		return RULING_NO;
	if (count >= FEWEST_FOR_BALANCE && is_balanced(layouts, count, slowdown.size, cut - taken))
		return RULING_NO;
	return is_last ? RULING_CANNOT_TELL : RULING_OPEN;
}

Ruling slowdown_rule(Estimate change, double size, double cut, bool is_last)
{
	if (change.count > 0 && change.error == 0)
		return change.mean >= cut ? RULING_YES : RULING_NO;
	if (change.count >= FEWEST_PAIRS && change.mean >= cut &&
	    evidence_for_size(change, fmin(size, change.mean)) >= DECIDING_EVIDENCE)
		return RULING_YES;

	/* The same test, of what is missing from the slowdown. */
	change.mean = size - change.mean;
	if (change.count >= FEWEST_PAIRS && change.mean > size - cut &&
	    evidence_for_size(change, fmin(size, change.mean)) >= DECIDING_EVIDENCE)
		return RULING_NO;
	return is_last ? RULING_CANNOT_TELL : RULING_OPEN;
}
