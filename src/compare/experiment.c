#include "compare/experiment.h"

#include <math.h>

/* All constants here are tuned in tests/sim/layouts.c. The chances are those of one look. */
static const double SURVIVAL_TAIL = 0.01;
static const double LUCK_TAIL = 0.005;
/* The degrees of freedom that the runs' own errors are worth, beside the layouts' scatter. */
static const double LENT_DOF = 2;
/* The hunt's size has an error of its own, so the true one may be only this part of it. */
static const double SURE_PART = 0.75;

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
static bool shows_in_raw_costs(const LayoutEffect *layouts, size_t count, double size)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += layouts[i].raw;
	return sum / count > size / 2;
}

Ruling layouts_rule(const LayoutEffect *layouts, size_t count, Slowdown slowdown, bool is_last)
{
	Estimate all = layouts_estimate(layouts, count);
	double cut = fmin(slowdown.threshold, slowdown.size / 2);
	double ruled_out = fmin(comparison_target(slowdown.threshold), SURE_PART * slowdown.size);

	/* Beside a tall cliff, no budget would rule out a slowdown that is just over the threshold.
	 */
	if (is_last)
		ruled_out = fmax(ruled_out, slowdown.size / 2);
	if (count >= FEWEST_LAYOUTS && all.mean >= cut &&
	    all.mean > all.error * student_quantile(SURVIVAL_TAIL, all.dof))
		return RULING_YES;
	if (count >= FEWEST_LAYOUTS_FOR_LUCK && all.mean < cut &&
	    all.mean + all.error * student_quantile(LUCK_TAIL, all.dof) < ruled_out &&
	    !shows_in_raw_costs(layouts, count, slowdown.size))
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
