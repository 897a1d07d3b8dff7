#include "search/screen.h"

#include <math.h>

#include "search/lead.h"

/* All are tuned in tests/sim. */
static const double LAST_CHANCE_LEVEL = 3;
static const double SUSPICIOUS_ERRORS = 2.5;

/* A group may hide one member's slowdown, so it is held to a lower cut, but no lower than this. */
static const double MOST_DILUTION = 0.5;
/* Runs are repeated until each hot function has this many samples. */
static const double ENOUGH_SAMPLES = 100;
enum { MOST_REPEATS = 16, FEWEST_PAIRS = 3, USUAL_PAIRS = 4 };

static bool out_of_pairs(const Search *search, const PairSet *ends)
{
	return ends->n_pairs + ends->n_failures >= search_pair_limit(search);
}

/* Opens a lead if one is due. Returns how many more pairs the question is likely to take. */
static double decide(const Search *search, Benchmark *benchmark, const PairSet *ends,
		     const Group *group, Estimate change, double cut)
{
	Sign sign = comparison_sign(change, cut);

	if (sign == SIGN_UNSURE && out_of_pairs(search, ends)) {
		bool suspect =
			change.mean > cut && evidence_above_zero(change) >= LAST_CHANCE_LEVEL;

		sign = suspect ? SIGN_WORSE : SIGN_CLEAR;
	}
	if (sign == SIGN_WORSE)
		lead_open(benchmark,
			  (Lead){search->lines[0], 0, benchmark->end, .group = *group, .cut = cut});
	if (sign != SIGN_UNSURE)
		return 0;
	benchmark->suspicious |=
		change.mean > cut && change.mean > SUSPICIOUS_ERRORS * change.error;
	if (change.count < FEWEST_PAIRS)
		return USUAL_PAIRS - change.count;

	return fmax(comparison_pairs_to_clear(change, cut) - change.count, 1);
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
	double cut = search_threshold(search, &group);
	Estimate change = comparison_estimate(ALL_PAIRS(ends), &group, EFFECT_SLOWER);
	Sign alone = comparison_sign(change, cut);

	if (alone == SIGN_CLEAR)
		return 0;

	/* A function is worse only if it is so both by itself and with its group. */
	group = group_find(ends, name, 1, NULL);
	if (group.count > 1) {
		Estimate together = comparison_estimate(ALL_PAIRS(ends), &group, EFFECT_SLOWER);
		double group_cut = cut * dilution(ends, &group);

		if (alone == SIGN_WORSE || comparison_sign(together, group_cut) == SIGN_CLEAR)
			return decide(search, benchmark, ends, &group, together, group_cut);
	}
	return decide(search, benchmark, ends, &group, change, cut);
}

/* The benchmark's threshold if the budget can resolve it; else what a few pairs can, and never
 * more than a function's, so that a slowdown of all functions alike is still caught. */
static double affordable_cut(const Search *search, Estimate change)
{
	double threshold = search_threshold(search, &(Group){0});
	double limit = search_pair_limit(search);
	double needed = comparison_pairs_to_clear(change, threshold);

	if (change.count == 0 || needed <= limit / 2)
		return threshold;

	double resolved = threshold * sqrt(needed / (limit / 6));

	return fmax(threshold, fmin(resolved, search_threshold(search, &(Group){.count = 1})));
}

static double screen_whole(const Search *search, Benchmark *benchmark, const PairSet *ends)
{
	Group whole = {0};
	Estimate change = comparison_estimate(ALL_PAIRS(ends), &whole, EFFECT_RAW);
	double cut = affordable_cut(search, change);
	bool explained = false;

	for (size_t i = 0; i < benchmark->n_leads; i++) {
		Lead *lead = benchmark->leads[i];

		explained |= !lead->failure && lead_found(lead);
		/* The board may have proved noisier than it looked when the lead was opened. */
		if (!lead->group.count)
			lead->cut = fmax(lead->cut, cut);
	}
	if (benchmark_has_lead(benchmark, NO_NAME) || lead_functions_pending(benchmark))
		return 0;
	if (!explained)
		return decide(search, benchmark, ends, &whole, change, cut);

	/* The ends differ for a known reason, so only what is left of the difference can tell. */
	lead_open(benchmark,
		  (Lead){search->lines[0], 0, benchmark->end, .routine = true, .cut = cut});
	return 0;
}

static unsigned choose_repeat(const PairSet *ends)
{
	double fewest = fmax(ends->totals[0], ends->totals[1]);

	for (Name name = 0; name < ends->n_names; name++)
		if (pair_set_is_hot(ends, name))
			fewest = fmin(fewest, fmax(ends->means[0][name], ends->means[1][name]));
	return fewest * MOST_REPEATS < ENOUGH_SAMPLES ? MOST_REPEATS
						      : ceil(ENOUGH_SAMPLES / fewest);
}

static double screen_costs(const Search *search, Benchmark *benchmark, const PairSet *ends)
{
	double pairs = 0;

	benchmark->suspicious = false;
	for (Name name = 0; name < ends->n_names; name++)
		if (pair_set_is_hot(ends, name) && !benchmark_has_lead(benchmark, name))
			pairs = fmax(pairs, screen_function(search, benchmark, ends, name));
	return fmax(pairs, screen_whole(search, benchmark, ends));
}

void screen_update(const Search *search, Benchmark *benchmark)
{
	const Line *line = search->lines[0];
	Payload *good = line_product(line, 0, benchmark->index).payload;
	Payload *bad = line_product(line, benchmark->end, benchmark->index).payload;

	benchmark->want = (Want){0};
	if (!good || !bad || good == bad)
		return;

	const PairSet *ends = benchmark_set(search, benchmark, good, bad);

	if (!benchmark->failure_seen && bad->failed >= 2 && 4 * bad->failed > bad->ran) {
		benchmark->failure_seen = true;
		lead_open(benchmark, (Lead){line, 0, benchmark->end, .failure = true});
	}
	if (ends->n_pairs)
		benchmark->repeat = choose_repeat(ends);
	if (search->settings.n_claims || payload_is_unusable(bad))
		return;

	double pairs = screen_costs(search, benchmark, ends);

	/* One failure settles nothing, either way. */
	if (bad->failed == 1 && bad->ran < 2 * USUAL_PAIRS)
		pairs = fmax(pairs, 1);
	if (pairs > 0)
		benchmark->want = (Want){WANT_MEASURE,
					 "compare the ends",
					 {0, benchmark->end},
					 SEARCH_DETECT,
					 ends->n_pairs + ends->n_failures,
					 fmin(ceil(pairs), search_pair_limit(search))};
}
