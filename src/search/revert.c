#include "search/revert.h"

#include "search/lead.h"
#include "search/posterior.h"

#include <math.h>

/* Chosen: the part of a slowdown that a revert must win back, and the e-value of its gain. */
static const double UNDONE_PART = 0.6;
static const double UNDONE_LEVEL = 20;
static const double STAYS_ERRORS = 2.5;

/* Tuned in tests/sim: a fall in cost is looked for, and followed, from these many errors on. */
static const double SUSPECTED_FALL_ERRORS = 1.5;
static const double FALL_ERRORS = 2.5;

/* RULING_YES if the commit at `at` undid the verdict's slowdown. */
static Ruling check_revert(const Search *search, Benchmark *benchmark, Lead *lead,
			   const Verdict *verdict, size_t at)
{
	Payload *sides[2];

	for (size_t side = 0; side < 2; side++) {
		Product product = line_product(lead->line, at - 1 + side, benchmark->index);

		if (!product.known) {
			lead->want = (Want){WANT_BUILD, "build the revert", {at - 1 + side}};
			return RULING_OPEN;
		}
		sides[side] = product.payload;
		if (!sides[side] || payload_is_unusable(sides[side]))
			return RULING_NO;
	}
	if (sides[0] == sides[1])
		return RULING_NO;

	PairSet *set = benchmark_set(benchmark, sides[0], sides[1]);
	Estimate gain = group_saving(set, &verdict->group);
	double enough = UNDONE_PART * verdict->change.mean;

	if ((set->exact || gain.count > 1) && gain.mean > enough &&
	    evidence_above_zero(gain) >= UNDONE_LEVEL)
		return RULING_YES;
	if (gain.count >= search_pair_limit(search) ||
	    enough - gain.mean >= STAYS_ERRORS * gain.error)
		return RULING_NO;
	lead->want = (Want){WANT_MEASURE,        "see whether the revert undid it",
			    {at - 1, at},        SEARCH_LOCATE,
			    pair_set_tries(set), 2};
	return RULING_OPEN;
}

bool reverts_are_checked(const Search *search, Benchmark *benchmark, Lead *lead)
{
	for (size_t i = 0; i < benchmark->n_leads; i++) {
		Lead *owner = benchmark->leads[i];

		for (size_t v = 0; v < owner->n_verdicts && owner->line == lead->line; v++) {
			Verdict *verdict = &owner->verdicts[v];

			if (verdict->revert_checked || owner->failure)
				continue;

			size_t at = verdict->status == SEARCH_CONFIRMED
					    ? line_find_revert(lead->line, verdict->high)
					    : NOWHERE;
			Ruling ruling = at <= lead->to
						? check_revert(search, benchmark, lead, verdict, at)
						: RULING_NO;

			if (ruling == RULING_OPEN)
				return false;
			verdict->revert_checked = true;
			if (ruling == RULING_NO)
				continue;
			verdict->undone_at = at;
			lead_record(owner, (Verdict){SEARCH_IMPROVED, NULL, at - 1, at,
						     ALL_PAIRS(benchmark_set_between(
							     benchmark, lead->line, at - 1, at))});
		}
	}
	return true;
}

/* The last culprit before a point whose slowdown may still be there, or NULL. */
static Verdict *culprit_before(const Benchmark *benchmark, const Lead *lead, size_t at)
{
	Verdict *last = NULL;

	for (size_t i = 0; i < benchmark->n_leads; i++) {
		Lead *owner = benchmark->leads[i];

		for (size_t v = 0;
		     v < owner->n_verdicts && owner->line == lead->line && !owner->failure; v++) {
			Verdict *verdict = &owner->verdicts[v];

			if (verdict->status == SEARCH_CONFIRMED && !verdict->undone_at &&
			    verdict->high <= at && (!last || verdict->high > last->high) &&
			    lead_effect(lead, verdict->comparison.set).mean > lead->cut)
				last = verdict;
		}
	}
	return last;
}

/* Of the open gaps after a culprit, the one likeliest to hold a fall; NOWHERE if they sum to none.
 */
static size_t falling_gap(const Benchmark *benchmark, const Lead *lead)
{
	const Belief *belief = &lead->belief;
	size_t first = 0, steepest = NOWHERE;
	double sum = 0, variance = 0;

	while (first < belief->gaps &&
	       !culprit_before(benchmark, lead, gap_low(&lead->segments, first)))
		first++;
	for (size_t g = first; g < belief->gaps; g++) {
		sum += belief->odds[g].mean;
		for (size_t h = first; h < belief->gaps; h++)
			variance += belief->covariance[g * belief->gaps + h];
		if (belief->odds[g].mean <
		    (steepest == NOWHERE ? -lead->cut / 4 : belief->odds[steepest].mean))
			steepest = g;
	}
	return sum < -lead->cut / 2 && -sum > SUSPECTED_FALL_ERRORS * sqrt(variance) ? steepest
										     : NOWHERE;
}

/* Whether one step takes back nearly all that another added to each hot function. */
static bool undoes_all(const PairSet *loss, const PairSet *gain)
{
	for (Name name = 0; name < loss->n_names; name++) {
		if (!pair_set_is_hot(loss, name))
			continue;

		Group group = group_of(name);
		Estimate up = group_change(loss, &group);
		Estimate down = group_change(gain, &group);
		double threshold = group_threshold_in(&group, loss);

		if (up.mean > threshold && up.mean + down.mean > threshold / 2)
			return false;
	}
	return true;
}

Fall follow_fall(const Search *search, Benchmark *benchmark, Lead *lead)
{
	size_t gap = lead->group.count ? falling_gap(benchmark, lead) : NOWHERE;

	if (gap == NOWHERE)
		return FALL_NONE;

	size_t low = gap_low(&lead->segments, gap), high = gap_high(&lead->segments, gap);
	PairSet *set = benchmark_set(benchmark, lead->segments.all[gap].payload,
				     lead->segments.all[gap + 1].payload);
	double fall = -lead->belief.odds[gap].mean;
	double error = sqrt(fmax(lead->belief.covariance[gap * (lead->belief.gaps + 1)], 0));

	if (fall > FALL_ERRORS * error && lead_split(benchmark, lead, gap))
		return FALL_OPEN;
	if (pair_set_tries(set) >= search_pair_limit(search) / 4)
		return FALL_NONE;

	Estimate gain = group_saving(set, &lead->group);

	if (fall <= FALL_ERRORS * error || gain.count < 2 ||
	    evidence_above_zero(gain) < UNDONE_LEVEL) {
		lead->want = (Want){WANT_MEASURE,        "see where the slowdown shrank",
				    {low, high},         SEARCH_LOCATE,
				    pair_set_tries(set), 1};
		return FALL_OPEN;
	}

	Verdict *culprit = culprit_before(benchmark, lead, low);

	if (high == low + 1 && undoes_all(culprit->comparison.set, set))
		culprit->undone_at = high;
	lead_record(lead, (Verdict){SEARCH_IMPROVED, NULL, low, high, ALL_PAIRS(set), lead->group});
	return FALL_SETTLED;
}
