#include "compare/sequential.h"

#include "compare/fixed_time.h"
#include "compare/less_work.h"
#include "compare/moved_cost.h"

#include <math.h>

/* Chosen: a test needs room between what may pass and what may not. */
static const double TARGET_MULTIPLE = 1.5;

/* Derived from Wald's bound: a slowdown of the target size is cleared once in e^this at most. */
static const double CLEAR_EVIDENCE = 4;
static const double ACQUITTING_EVIDENCE = 6;

/* The rest is tuned in tests/sim. A false lead blames nobody, so its e-value is low. */
static const double LEAD_LEVEL = 30;

/* Logs of likelihood ratios. */
static const double RAW_EVIDENCE = 6.5;
static const double RAW_EVIDENCE_FOR_SAME_CODE = 8.5;

/* In standard errors. */
static const double CLEAR_ERRORS = 3.2;
static const double ACQUITTING_ERRORS = 3.5;
static const double CHECK_ERRORS = 3;
static const double OVER_ERRORS = 0.5;
static const double UNDER_ERRORS = 2;

/* Chosen: a size is known once its interval is within this part of it, or within these points. */
static const double SIZE_PART = 0.25, SIZE_POINTS = 0.03;

/* A strict test takes two pairs in each order, so that no one burst decides. */
enum { FEWEST_TO_SCREEN = 3, FEWEST_TO_TEST = 4, FEWEST_TO_SIZE = 3 };

const char COST_ONLY_MOVED[] =
	"Cost moved between functions; together they stay under the threshold.";
static const char UNDER_THRESHOLD[] = "Fresh runs did not show a change above the threshold.";
static const char WORK_NOT_FIXED[] =
	"Its share grew, but the runs look fixed in time and may do other amounts of work.";
static const char WORK_FELL[] =
	"It costs more for its work, but the runs got shorter, and setup alone would look so.";
static const char OTHERS_FASTER[] = "Its share grew only because other functions got faster.";

double comparison_target(double cut)
{
	return log1p(TARGET_MULTIPLE * expm1(cut));
}

static bool rules_out(Estimate change, double cut, double errors, double evidence)
{
	double target = comparison_target(cut);

	return change.mean <= cut && (target - change.mean >= errors * change.error ||
				      evidence_for_size(change, target) <= -evidence);
}

static bool acquits(Estimate change, double cut)
{
	return rules_out(change, cut, ACQUITTING_ERRORS, ACQUITTING_EVIDENCE);
}

Sign comparison_sign(Estimate change, double cut)
{
	if (change.count == 0 || (change.error > 0 && change.count < FEWEST_TO_SCREEN))
		return SIGN_UNSURE;
	if (change.mean > cut)
		return evidence_above_zero(change) >= LEAD_LEVEL ? SIGN_WORSE : SIGN_UNSURE;
	return rules_out(change, cut, CLEAR_ERRORS, CLEAR_EVIDENCE) ? SIGN_CLEAR : SIGN_UNSURE;
}

/* Each pair adds target^2 / (2 variance) to Wald's log likelihood ratio, on average. */
double comparison_pairs_to_clear(Estimate change, double cut)
{
	if (change.count == 0)
		return FEWEST_TO_SCREEN;
	return 2 * CLEAR_EVIDENCE * change.count * pow(change.error / comparison_target(cut), 2);
}

/* A function is not named for what only the rest of its group did. */
static Ruling slower_alone(const Test *test, double threshold)
{
	Group alone = group_of(test->name);
	Estimate change = comparison_estimate(test->comparison, &alone, EFFECT_PLAIN);

	if (change.mean > threshold && change.mean > CHECK_ERRORS * change.error)
		return RULING_YES;
	return acquits(change, threshold) ? RULING_NO : RULING_OPEN;
}

/* A function is measured against the others. This checks that it was not they that changed. */
static Ruling slower_in_itself(const Test *test, const TestResult *result, double threshold)
{
	const PairSet *set = test->comparison.set;
	Estimate raw = comparison_estimate(test->comparison, &result->group, EFFECT_RAW);
	Estimate others = comparison_estimate(test->comparison, &result->group, EFFECT_OTHERS);
	SearchCode code = payload_code(set->sides[0], set->sides[1], test->name);
	double needed = code == SEARCH_CODE_CHANGED ? RAW_EVIDENCE : RAW_EVIDENCE_FOR_SAME_CODE;
	double size = result->change.mean;

	others.mean += size;
	if (evidence_for_size(raw, size) >= needed ||
	    (others.count > 0 && evidence_for_size(others, size) >= needed))
		return RULING_YES;
	return acquits(raw, threshold) ? RULING_NO : RULING_OPEN;
}

/* This checks that the gain is still there when all that could have given it are counted in. */
static Ruling more_than_moved(const Test *test, const TestResult *result, const Group *wide)
{
	if (wide->count == result->group.count)
		return RULING_YES;

	const PairSet *set = test->comparison.set;
	Estimate net = comparison_estimate(test->comparison, wide, EFFECT_PLAIN);
	double gained = -group_mean(&result->group, set, 1) * expm1(-result->change.mean);
	double expected = log1p(gained / fmax(group_mean(wide, set, 0), 1));

	if (net.mean > CHECK_ERRORS * net.error && net.mean > expected / 2)
		return RULING_YES;
	return expected - net.mean > ACQUITTING_ERRORS * net.error && net.mean <= expected / 2
		       ? RULING_NO
		       : RULING_OPEN;
}

/* A slowdown stands unless something else may explain it. */
static Ruling guilty_unless(Ruling excuse)
{
	if (excuse == RULING_OPEN)
		return RULING_OPEN;
	return excuse == RULING_YES ? RULING_CANNOT_TELL : RULING_YES;
}

static Ruling rule_on_function(const Test *test, TestResult *result, const Group *wide,
			       double threshold)
{
	Ruling ruling = result->group.count > 1 ? slower_alone(test, threshold) : RULING_YES;

	result->reason = UNDER_THRESHOLD;
	if (ruling != RULING_YES)
		return ruling;
	ruling = slower_in_itself(test, result, threshold);
	result->reason = OTHERS_FASTER;
	if (ruling != RULING_YES)
		return ruling;
	result->reason = COST_ONLY_MOVED;
	ruling = more_than_moved(test, result, wide);
	if (ruling != RULING_YES)
		return ruling;
	result->reason = WORK_NOT_FIXED;
	return guilty_unless(share_merely_grew(test->comparison.set, test->name));
}

static Ruling rule_on_slowdown(const Test *test, TestResult *result, const Group *wide,
			       double threshold)
{
	Ruling ruling = test->name == NO_NAME || name_is_scalar(test->name)
				? RULING_YES
				: rule_on_function(test, result, wide, threshold);

	if (ruling != RULING_YES)
		return ruling;
	result->reason = WORK_FELL;
	return guilty_unless(work_merely_fell(test->comparison, &result->group));
}

static unsigned pairs_to_go(Estimate change, double level)
{
	if (change.count < FEWEST_TO_TEST)
		return FEWEST_TO_TEST - change.count;

	double shortfall = evidence_margin(change, level) / fmax(change.mean, 1e-9);

	return fmax(1, fmin(change.count * (shortfall * shortfall - 1) / 2, change.count));
}

TestResult comparison_test(const Test *test)
{
	const PairSet *set = test->comparison.set;
	Group wide;
	TestResult result = {.group = group_find(set, test->name, 1, &wide)};
	Estimate change = result.change = effect_estimate(
		effect_read(test->comparison, &result.group, EFFECT_PLAIN), test->elsewhere);
	double threshold = group_threshold_in(&result.group, set);
	double cut = fmax(test->cut, threshold);
	double unsettled = change.count < test->patience ? change.error : 0;

	result.reason = result.group.count > 1 ? COST_ONLY_MOVED : UNDER_THRESHOLD;
	result.pairs_to_go = pairs_to_go(change, test->level);
	if (!set->exact && change.count < FEWEST_TO_TEST)
		return result;
	if (acquits(change, cut) && change.mean <= cut - UNDER_ERRORS * unsettled)
		result.ruling = RULING_NO;
	else if (change.mean > threshold + OVER_ERRORS * unsettled &&
		 evidence_above_zero(change) > test->level)
		result.ruling = rule_on_slowdown(test, &result, &wide, threshold);
	return result;
}

double size_margin(Estimate size)
{
	return size.error == 0 ? 0 : size.error * student_quantile(0.025, size.dof);
}

double comparison_pairs_to_size(Estimate size)
{
	if (size.count < FEWEST_TO_SIZE)
		return size.count && size.error == 0 ? 0 : FEWEST_TO_SIZE - size.count;

	double half = exp(size.mean) * sinh(size_margin(size));
	double excess = half / fmax(SIZE_PART * fabs(expm1(size.mean)), SIZE_POINTS);

	return excess > 1 ? ceil(size.count * (excess * excess - 1)) : 0;
}
