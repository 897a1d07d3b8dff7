#include "search/screen.h"

#include <math.h>
#include <stdlib.h>

#include "search/lead.h"
#include "search/net_effect.h"
#include "stats/run_table.h"

/* All are tuned in tests/sim. */
static const double LAST_CHANCE_LEVEL = 3;
static const double STAYS_WORSE_LEVEL = 1e4;
static const double SUSPICIOUS_ERRORS = 2.5;

/* A group may hide one member's slowdown, so it is held to a lower cut, but no lower than this. */
static const double MOST_DILUTION = 0.5;
/* Without a budget of the job's own, the part of a benchmark's that its all-clear may take. */
static const double THOROUGH_PART = 1.0 / 3;

/* The chance of a failure in one run that repeats may bring about, where a benchmark is flaky. */
static const double TOLERABLE_FAILURES = 0.15;

/* Runs are repeated until each hot function has this many samples. */
static const double ENOUGH_SAMPLES = 100;
enum { MOST_REPEATS = 16, FEWEST_PAIRS = 3, USUAL_PAIRS = 4 };

/* A question that the budget cannot settle is given only a fair try. */
static bool out_of_pairs(const Search *search, const PairSet *ends, bool is_value, Estimate change,
			 double cut)
{
	size_t pairs = pair_set_tries(ends);

	if (search->settings.max_runs && search->thorough &&
	    (ends->totals[1] >= FEWEST_SAMPLES || is_value))
		return false;
	return pairs >= search_pair_share(search) ||
	       (pairs >= search_pair_limit(search) &&
		comparison_pairs_to_clear(change, cut) > search_pair_share(search));
}

/* Opens a lead if one is due. Returns how many more pairs the question is likely to take. */
static double decide(const Search *search, Benchmark *benchmark, const PairSet *ends,
		     const Group *group, Estimate change, double cut)
{
	Sign sign = comparison_sign(change, cut);
	bool had_lead = benchmark_has_lead(benchmark, group->count ? group->members[0] : NO_NAME);

	/* The pairs that opened a lead which came to nothing may have been unlucky. */
	if (had_lead && sign == SIGN_WORSE && evidence_above_zero(change) < STAYS_WORSE_LEVEL)
		sign = SIGN_UNSURE;
	if (sign == SIGN_UNSURE &&
	    out_of_pairs(search, ends, benchmark->metric->explains, change, cut)) {
		bool suspect =
			change.mean > cut && evidence_above_zero(change) >= LAST_CHANCE_LEVEL;

		sign = suspect ? SIGN_WORSE : SIGN_CLEAR;
	}
	if (sign == SIGN_WORSE && !had_lead)
		lead_open(benchmark,
			  (Lead){search->lines[0], 0, benchmark->end, .group = *group, .cut = cut,
				 .strength = group_is_scalar(group)
						     ? 0
						     : change.mean / fmax(change.error, 1e-3)});
	if (sign != SIGN_UNSURE)
		return 0;
	benchmark->suspicious |=
		change.mean > cut && change.mean > SUSPICIOUS_ERRORS * change.error;
	if (change.count < FEWEST_PAIRS)
		return USUAL_PAIRS - change.count;

	return fmax(comparison_pairs_to_clear(change, cut) - change.count, 1);
}

/* A lead that came to nothing clears nothing: the ends are screened on. */
static bool is_being_followed(const Benchmark *benchmark, Name name)
{
	for (size_t i = 0; i < benchmark->n_leads; i++) {
		const Lead *lead = benchmark->leads[i];

		if (lead_follows(lead, name) && (!lead->done || benchmark->has_culprit))
			return true;
	}
	return false;
}

static double dilution(const PairSet *ends, const Group *group)
{
	double largest = 0;

	for (size_t i = 0; i < group->count; i++)
		largest = fmax(largest, pair_set_mean(ends, 0, group->members[i]));
	return largest > 0 ? fmax(largest / group_mean(group, ends, 0), MOST_DILUTION) : 1;
}

static double screen_function(const Search *search, Benchmark *benchmark, const PairSet *ends,
			      Name name)
{
	Group group = group_of(name);
	double cut = benchmark_threshold(benchmark, &group);
	Estimate change = group_change(ends, &group);
	Sign alone = comparison_sign(change, cut);

	if (alone == SIGN_CLEAR)
		return 0;

	/* A function is worse only if it is so both by itself and with its group. */
	group = group_find(ends, name, 1, NULL);
	/* Over many commits amounts can match by chance, so then the commit itself is to tell. */
	if (group.count > 1 && benchmark->end > 1 && group_is_a_guess(ends, &group))
		group = group_of(name);
	if (group.count > 1) {
		Estimate together = group_change(ends, &group);
		double group_cut = cut * dilution(ends, &group);

		if (alone == SIGN_WORSE || comparison_sign(together, group_cut) == SIGN_CLEAR)
			return decide(search, benchmark, ends, &group, together, group_cut);
	}
	return decide(search, benchmark, ends, &group, change, cut);
}

/* The benchmark's threshold if the budget can resolve it; else what a few pairs can, and never
 * more than a function's, so that a slowdown of all functions alike is still caught. */
static double affordable_cut(const Search *search, const Benchmark *benchmark, Estimate change)
{
	double threshold = benchmark_threshold(benchmark, &(Group){0});
	double limit = search_pair_limit(search);
	double needed = comparison_pairs_to_clear(change, threshold);

	/* Only an all-clear hangs on the finer threshold, so only that gets many pairs. */
	double worth = !search->thorough           ? limit / 2
		       : search->settings.max_runs ? INFINITY
						   : THOROUGH_PART * search_pair_share(search);

	if (change.count == 0 || needed <= worth)
		return threshold;

	double resolved = threshold * sqrt(needed / (limit / 6));

	return fmax(threshold,
		    fmin(resolved, benchmark_threshold(benchmark, &(Group){.count = 1})));
}

static double screen_whole(const Search *search, Benchmark *benchmark, const PairSet *ends)
{
	Group whole = {0};
	Estimate change = comparison_estimate(ALL_PAIRS(ends), &whole, EFFECT_RAW);
	double cut = affordable_cut(search, benchmark, change);

	for (size_t i = 0; i < benchmark->n_leads; i++) {
		Lead *lead = benchmark->leads[i];

		/* The board may have proved noisier than it looked when the lead was opened. */
		if (!lead->group.count)
			lead->cut = fmax(lead->cut, cut);
	}
	if (is_being_followed(benchmark, NO_NAME) || lead_functions_pending(benchmark))
		return 0;
	if (!benchmark->has_culprit)
		return decide(search, benchmark, ends, &whole, change, cut);

	/* The ends differ for a known reason, so only what is left of the difference can tell. */
	if (!benchmark_has_lead(benchmark, NO_NAME))
		lead_open(benchmark,
			  (Lead){search->lines[0], 0, benchmark->end, .routine = true, .cut = cut});
	return 0;
}

static unsigned choose_repeat(const Benchmark *benchmark, const PairSet *ends)
{
	double fewest = fmax(ends->totals[0], ends->totals[1]), most = MOST_REPEATS;
	unsigned passes, failed = benchmark_flaky_passes(benchmark, &passes);

	for (Name name = 0; name < ends->n_names; name++)
		if (pair_set_is_hot(ends, name))
			fewest = fmin(fewest, fmax(ends->means[0][name], ends->means[1][name]));
	/* One pass that fails spoils the whole run. */
	if (failed)
		most = fmin(most, fmax(1, floor(TOLERABLE_FAILURES * passes / (failed + 1))));
	return fewest * most < ENOUGH_SAMPLES ? most : ceil(ENOUGH_SAMPLES / fewest);
}

static double screen_costs(const Search *search, Benchmark *benchmark, const PairSet *ends)
{
	Name *judged = pair_set_judged(ends);
	double pairs = 0;

	benchmark->suspicious = false;
	for (const Name *name = judged; *name != NO_NAME; name++)
		if (!is_being_followed(benchmark, *name) &&
		    (!benchmark->metric->explains || *name == benchmark_whole(benchmark)))
			pairs = fmax(pairs, screen_function(search, benchmark, ends, *name));
	free(judged);
	if (benchmark->metric->explains)
		return ends->n_pairs ? pairs : USUAL_PAIRS;
	return ends->values_only ? pairs : fmax(pairs, screen_whole(search, benchmark, ends));
}

void screen_update(const Search *search, Benchmark *benchmark)
{
	const Line *line = search->lines[0];
	Payload *good = line_product(line, 0, benchmark->index).payload;
	Payload *bad = line_product(line, benchmark->end, benchmark->index).payload;

	benchmark->want = (Want){0};
	if (!good || !bad || good == bad)
		return;

	const PairSet *ends = benchmark_set(benchmark, good, bad);

	unsigned ran = bad->passes[SEARCH_RAN], failed = payload_passes(bad) - ran;

	if (benchmark->failing_end != benchmark->end && failed >= 2 && 4 * failed > ran) {
		benchmark->failing_end = benchmark->end;
		lead_open(benchmark, (Lead){line, 0, benchmark->end, payload_usual_failure(bad)});
	}
	if (ends->n_pairs && !ends->values_only && !benchmark->metric->explains)
		benchmark->repeat = choose_repeat(benchmark, ends);
	if (search->settings.n_claims || payload_is_unusable(bad))
		return;

	double pairs = screen_costs(search, benchmark, ends);

	/* One failure settles nothing, either way. */
	if (failed == 1 && ran < 2 * USUAL_PAIRS)
		pairs = fmax(pairs, 1);

	bool is_optional = pairs <= 0 && net_effect_is_open(search, benchmark, ends);

	if (pairs > 0 || is_optional)
		benchmark->want = (Want){WANT_MEASURE,
					 "compare the ends",
					 {0, benchmark->end},
					 SEARCH_DETECT,
					 pair_set_tries(ends),
					 fmin(fmax(ceil(pairs), 1), search_pair_limit(search)),
					 .is_optional = is_optional};
}
