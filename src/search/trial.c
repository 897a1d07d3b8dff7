#include "search/trial.h"

#include <math.h>

#include "search/lead.h"

/* An innocent commit reaches this e-value once in 4,000 trials at most, and few are ever tried. */
static const double LEVEL = 2000;
static const double COMPANION_LEVEL = 100;
/* Logs of likelihood ratios. */
static const double ACQUITTING_EVIDENCE = 6;
static const double RAW_EVIDENCE = 6.5;
static const double RAW_EVIDENCE_FOR_SAME_CODE = 8.5;
/* In standard errors. */
static const double ACQUITTING_ERRORS = 3.5;
static const double CHECK_ERRORS = 3;
static const double OVER_ERRORS = 0.5;
static const double UNDER_ERRORS = 2;
/* Two in each order, so that no one burst decides. */
enum { FEWEST_PAIRS = 4 };

typedef enum { RULING_OPEN, RULING_YES, RULING_NO } Ruling;

static const char UNDER_THRESHOLD[] = "Fresh runs did not show a change above the threshold.";
static const char OTHERS_FASTER[] = "Its share grew only because other functions got faster.";

void trial_begin(const Search *search, Benchmark *benchmark, Lead *lead, size_t low, size_t high)
{
	Duel *duel = hunt_duel(search, benchmark,
			       line_product(lead->line, low, benchmark->index).payload,
			       line_product(lead->line, high, benchmark->index).payload);
	size_t from = duel->proven ? duel->proven_from : duel->n_rows;

	/* Each lost trial raises the bar, so that trying often does not add up to a wrong blame. */
	lead->trial = (Trial){duel, low, high, duel->exact ? 0 : from,
			      LEVEL * pow(1 + benchmark->lost_trials, 2)};
}

void trial_drop(Benchmark *benchmark, Lead *lead)
{
	benchmark->lost_trials++;
	lead->trial.duel = NULL;
}

static bool rules_out(Estimate change, double cut)
{
	double target = hunt_target(cut);

	return change.mean <= cut && (target - change.mean >= ACQUITTING_ERRORS * change.error ||
				      evidence_for_size(change, target) <= -ACQUITTING_EVIDENCE);
}

/* A function is not named for what only the rest of its group did. */
static Ruling slower_alone(const Search *search, const Verdict *verdict)
{
	Group alone = group_of(verdict->group.members[0]);
	Estimate change = hunt_estimate(search, verdict->rows, &alone, GAUGE_SLOWER);
	double threshold = hunt_threshold(search, &alone);

	if (change.mean > threshold && change.mean > CHECK_ERRORS * change.error)
		return RULING_YES;
	return rules_out(change, threshold) ? RULING_NO : RULING_OPEN;
}

/* A function is measured against the others. This checks that it was not they that changed. */
static Ruling slower_in_itself(const Search *search, const Verdict *verdict)
{
	double size = verdict->change.mean, threshold = hunt_threshold(search, &verdict->group);
	Estimate raw = hunt_estimate(search, verdict->rows, &verdict->group, GAUGE_RAW);
	Estimate others = hunt_estimate(search, verdict->rows, &verdict->group, GAUGE_OTHERS);
	const Duel *duel = verdict->rows.duel;
	SearchCode code = payload_code(duel->sides[0], duel->sides[1], verdict->group.members[0]);
	double needed = code == SEARCH_CODE_CHANGED ? RAW_EVIDENCE : RAW_EVIDENCE_FOR_SAME_CODE;

	others.mean += size;
	if (evidence_for_size(raw, size) >= needed ||
	    (others.count > 0 && evidence_for_size(others, size) >= needed))
		return RULING_YES;
	return rules_out(raw, threshold) ? RULING_NO : RULING_OPEN;
}

/* This checks that the gain is still there when all that could have given it are counted in. */
static Ruling more_than_moved(const Search *search, const Verdict *verdict, const Group *wide)
{
	if (wide->count == verdict->group.count)
		return RULING_YES;

	const Duel *duel = verdict->rows.duel;
	Estimate net = hunt_estimate(search, verdict->rows, wide, GAUGE_SLOWER);
	double gained = -group_mean(&verdict->group, duel, 1) * expm1(-verdict->change.mean);
	double expected = log1p(gained / fmax(group_mean(wide, duel, 0), 1));

	if (net.mean > CHECK_ERRORS * net.error && net.mean > expected / 2)
		return RULING_YES;
	return expected - net.mean > ACQUITTING_ERRORS * net.error && net.mean <= expected / 2
		       ? RULING_NO
		       : RULING_OPEN;
}

static Ruling rule_on_function(const Search *search, Verdict *verdict, const Group *wide)
{
	Ruling ruling = verdict->group.count > 1 ? slower_alone(search, verdict) : RULING_YES;

	verdict->reason = UNDER_THRESHOLD;
	if (ruling != RULING_YES)
		return ruling;
	ruling = slower_in_itself(search, verdict);
	verdict->reason = OTHERS_FASTER;
	if (ruling != RULING_YES)
		return ruling;
	verdict->reason = COST_ONLY_MOVED;
	return more_than_moved(search, verdict, wide);
}

/* Completes a verdict whose `rows` and `level` are set. */
static Ruling rule(const Search *search, Name name, Scatter elsewhere, double cut, Verdict *verdict)
{
	Group wide;

	verdict->group = group_find(verdict->rows.duel, name, 1, &wide);

	Reading reading = hunt_read(search, verdict->rows, &verdict->group, GAUGE_SLOWER);
	Estimate change = verdict->change = gauge_estimate(reading, elsewhere);
	double threshold = hunt_threshold(search, &verdict->group);
	bool exact = verdict->rows.duel->exact;

	verdict->reason = verdict->group.count > 1 ? COST_ONLY_MOVED : UNDER_THRESHOLD;
	if (!exact && change.count < FEWEST_PAIRS)
		return RULING_OPEN;
	/* An estimate near the threshold is given some time to settle. */
	double unsettled = change.count < hunt_pair_limit(search) / 2.0 ? change.error : 0;

	if (rules_out(change, fmax(cut, threshold)) &&
	    change.mean <= fmax(cut, threshold) - UNDER_ERRORS * unsettled)
		return RULING_NO;
	if (change.mean <= threshold + OVER_ERRORS * unsettled ||
	    evidence_above_zero(change) <= verdict->level)
		return RULING_OPEN;

	Ruling ruling = name == NO_NAME ? RULING_YES : rule_on_function(search, verdict, &wide);
	Estimate plain = gauge_estimate(
		hunt_read(search, verdict->rows, &verdict->group, GAUGE_PLAIN), elsewhere);

	/* Where everything got slower, the function's change is reported in full. */
	if (ruling == RULING_YES && reading.shared > 0.95 && plain.mean > change.mean &&
	    evidence_above_zero(plain) > verdict->level)
		verdict->change = plain;
	return ruling;
}

/* Of the lead's functions, the one that gained most between the trial's two points. */
static Name suspect(const Lead *lead)
{
	Name best = lead->group.count ? lead->group.members[0] : NO_NAME;

	for (size_t i = 1; i < lead->group.count; i++)
		if (group_gain(lead->trial.duel, lead->group.members[i], 1) >
		    group_gain(lead->trial.duel, best, 1))
			best = lead->group.members[i];
	return best;
}

static unsigned pairs_to_go(const Verdict *verdict)
{
	Estimate change = verdict->change;

	if (change.count < FEWEST_PAIRS)
		return FEWEST_PAIRS - change.count;

	double shortfall = evidence_margin(change, verdict->level) / fmax(change.mean, 1e-9);

	return fmax(1, fmin(change.count * (shortfall * shortfall - 1) / 2, change.count));
}

bool trial_judge(const Search *search, Benchmark *benchmark, Lead *lead, SearchStatus status)
{
	const Trial *trial = &lead->trial;
	Duel *duel = trial->duel;
	Verdict verdict = {.low = trial->low,
			   .high = trial->high,
			   .level = trial->level,
			   .rows = {duel, true, trial->from, duel->n_rows}};
	Ruling ruling = rule(search, suspect(lead), lead->scatter, lead->cut, &verdict);

	if (ruling == RULING_OPEN && verdict.change.count < 2 * hunt_pair_limit(search)) {
		lead->want =
			(Want){WANT_MEASURE,   "confirm on fresh runs", {trial->low, trial->high},
			       SEARCH_CONFIRM, verdict.change.count,    pairs_to_go(&verdict)};
		return false;
	}
	if (ruling == RULING_YES) {
		duel->proven = true;
		duel->proven_from = trial->from;
		lead_convict(search, lead, verdict, status);
		return true;
	}
	verdict.status = ruling == RULING_NO ? SEARCH_DISMISSED : SEARCH_INCONCLUSIVE;
	if (ruling == RULING_OPEN)
		verdict.reason = "The runs that the budget allows did not settle it.";
	lead_record(lead, verdict);
	trial_drop(benchmark, lead);
	return true;
}

bool trial_also_shows(const Search *search, Name name, Verdict *verdict)
{
	verdict->level = COMPANION_LEVEL;
	return rule(search, name, (Scatter){0}, 0, verdict) == RULING_YES;
}
