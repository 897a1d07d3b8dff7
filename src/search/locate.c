#include "search/locate.h"

#include <math.h>

#include "search/confirm.h"
#include "search/lead.h"
#include "search/posterior.h"
#include "search/revert.h"

/* All constants here are tuned in tests/sim. */

/* The chance of an overlooked culprit at which a lead is closed. It is less where a slowdown is
 * left that no commit accounts for. */
static const double CLOSING_DOUBT = 0.01;
static const double CLOSING_DOUBT_BEFORE_CREEP = 0.002;
/* A gap is tried or split from the first doubt up, and its test dropped under the second. */
static const double ACTING_DOUBT = 0.4;
static const double DROPPING_DOUBT = 0.05;
/* What the culprits leave unexplained is tested for creep from this many standard errors. */
static const double CREEP_ERRORS = 2.5;
/* A group with under this part of its cost before a commit began there. */
static const double NEWCOMER = 0.1;

enum { MOST_PAIRS_AT_ONCE = 4 };

/* A build in the wrong gap is wasted, so the dearer builds are, the surer the search must be. */
static double sure_enough(const Search *search)
{
	return fmin(fmax(1 - 1 / (search->settings.build_cost + 0.5), 0.6), 0.97);
}

static size_t likeliest_gap(const Search *search, const Belief *belief)
{
	size_t best = NOWHERE;
	double most = ACTING_DOUBT;

	for (size_t g = 0; g < belief->gaps; g++) {
		const Odds *odds = &belief->odds[g];

		if (odds->some >= sure_enough(search) && odds->passes > most) {
			most = odds->passes;
			best = g;
		}
	}
	return best;
}

static bool confirmation_is_worthwhile(const Lead *lead)
{
	for (size_t g = 0; g < lead->belief.gaps; g++)
		if (gap_low(&lead->segments, g) == lead->confirmation.low &&
		    gap_high(&lead->segments, g) == lead->confirmation.high)
			return belief_doubt(&lead->belief.odds[g]) >= DROPPING_DOUBT;
	return false;
}

/* A commit that times out is slow, so where such commits hide a culprit the first is sought. */
static void follow_time_outs(Benchmark *benchmark, const Lead *lead, const Verdict *verdict)
{
	for (size_t i = 0; i < lead->line->n_built; i++) {
		BuiltPoint mark = lead->line->built[i];
		const Payload *payload = mark.build->products[benchmark->index].payload;

		if (mark.at > verdict->low && mark.at < verdict->high && payload &&
		    payload_is_unusable(payload) &&
		    payload_usual_failure(payload) == SEARCH_TIMED_OUT) {
			lead_open(benchmark, (Lead){lead->line, verdict->low, mark.at,
						    .failure = SEARCH_TIMED_OUT, .routine = true});
			return;
		}
	}
}

/* A function that only begins here has a past under the names of those that it took over from. */
static void follow_old_names(Lead *lead, const Verdict *verdict)
{
	const PairSet *set = verdict->comparison.set;

	if (group_mean(&lead->group, set, 0) >= NEWCOMER * group_mean(&lead->group, set, 1))
		return;
	for (size_t i = 0; i < verdict->group.count; i++)
		group_add(&lead->group, verdict->group.members[i]);
}

static bool is_blamed(const Benchmark *benchmark, const Lead *lead, size_t gap)
{
	const Verdict *verdict = lead_verdict_at(benchmark, lead, gap);

	/* Another function's culprit does not cut this one's creep in two. */
	return verdict && verdict_explains(verdict) &&
	       (!lead->group.count || !verdict_is_real(verdict) ||
		group_has(&verdict->group, lead->group.members[0]) ||
		fabs(lead_effect(lead, verdict->comparison.set).mean) > lead->cut / 2);
}

/* Whether the ends differ by clearly more than the blamed gaps account for. */
static bool much_is_left(Benchmark *benchmark, const Lead *lead)
{
	Payload *good = lead->segments.all[0].payload;
	Payload *bad = lead->segments.all[lead->segments.count - 1].payload;

	if (good == bad)
		return false;
	benchmark_set(benchmark, good, bad);

	Estimate left = lead_remainder(benchmark, lead);

	return left.mean > lead->cut && left.mean > CREEP_ERRORS * left.error;
}

/* These return false once the lead has a `want` or is done. */

static bool continue_confirmation(const Search *search, Benchmark *benchmark, Lead *lead)
{
	for (size_t g = 0; g < lead->belief.gaps; g++) {
		if (lead->belief.odds[g].settled &&
		    gap_high(&lead->segments, g) == lead->confirmation.high) {
			lead->confirmation.set = NULL;
			return true;
		}
	}
	if (!confirmation_is_worthwhile(lead)) {
		confirmation_drop(benchmark, lead);
		return true;
	}
	if (!confirmation_judge(search, benchmark, lead, lead_status_for(&lead->confirmation)))
		return false;

	const Verdict *verdict = &lead->verdicts[lead->n_verdicts - 1];

	if (verdict->status == SEARCH_NARROWED)
		follow_time_outs(benchmark, lead, verdict);
	if (verdict->reason == COST_ONLY_MOVED)
		follow_old_names(lead, verdict);
	if (!reverts_are_checked(search, benchmark, lead))
		return false;
	posterior_update(search, benchmark, lead);
	return true;
}

/* Where the board cannot resolve the threshold, no commit has been shown to stay under it. */
static void qualify_creep(const Benchmark *benchmark, Lead *lead)
{
	Verdict *verdict = &lead->verdicts[lead->n_verdicts - 1];

	if (verdict->status == SEARCH_GRADUAL &&
	    lead->cut > benchmark_threshold(benchmark, &lead->group)) {
		verdict->status = SEARCH_NARROWED;
		verdict->reason = "The change is real over the range, but the board is too noisy "
				  "to tell its commits apart.";
	}
}

/* Tests, one by one, the stretches of several gaps that lie between blamed ones. */
static bool seek_creep(const Search *search, Benchmark *benchmark, Lead *lead)
{
	const Segments *segments = &lead->segments;
	size_t gaps = segments->count - 1;

	if (lead->confirmation.set) {
		if (!confirmation_judge(search, benchmark, lead, SEARCH_GRADUAL))
			return false;
		qualify_creep(benchmark, lead);
		lead->creep_from = lead->confirmation.high;
	}
	for (size_t first = 0, end; first < gaps; first = end + 1) {
		for (end = first; end < gaps && !is_blamed(benchmark, lead, end);)
			end++;
		if (end - first < 2 || gap_low(segments, first) < lead->creep_from ||
		    segments->all[first].payload == segments->all[end].payload)
			continue;
		if ((!lead->creep_from && !much_is_left(benchmark, lead)) ||
		    (!lead->group.count && benchmark_has_creep(benchmark, lead)))
			break;
		confirmation_begin(benchmark, lead, gap_low(segments, first),
				   gap_high(segments, end - 1));
		lead->confirmation.for_creep = true;
		return true;
	}
	for (size_t g = 0; g < gaps; g++)
		lead->is_explained |= is_blamed(benchmark, lead, g) &&
				      verdict_is_real(lead_verdict_at(benchmark, lead, g));
	lead->done = true;
	return false;
}

static bool wind_up(const Search *search, Benchmark *benchmark, Lead *lead)
{
	Fall fall = follow_fall(search, benchmark, lead);

	if (fall == FALL_SETTLED)
		posterior_update(search, benchmark, lead);
	return fall == FALL_NONE ? seek_creep(search, benchmark, lead) : fall == FALL_SETTLED;
}

static bool narrow_down(const Search *search, Benchmark *benchmark, Lead *lead)
{
	const Segments *segments = &lead->segments;
	size_t gap = likeliest_gap(search, &lead->belief);
	double doubt = 0;

	if (gap != NOWHERE) {
		lead->confirmation.set = NULL;
		if (lead_split(benchmark, lead, gap))
			return false;
		confirmation_begin(benchmark, lead, gap_low(segments, gap),
				   gap_high(segments, gap));
		return true;
	}
	for (size_t g = 0; g < lead->belief.gaps; g++)
		doubt += belief_doubt(&lead->belief.odds[g]);
	if (doubt < CLOSING_DOUBT_BEFORE_CREEP ||
	    (doubt < CLOSING_DOUBT && !much_is_left(benchmark, lead)))
		return wind_up(search, benchmark, lead);
	lead->want = (Want){WANT_MEASURE,
			    "tell which part is slower",
			    .purpose = SEARCH_LOCATE,
			    .done = lead->scatter.dof,
			    .depth = MOST_PAIRS_AT_ONCE,
			    .by_belief = true};
	return false;
}

void locate_update(const Search *search, Benchmark *benchmark, Lead *lead)
{
	bool more = reverts_are_checked(search, benchmark, lead);

	posterior_update(search, benchmark, lead);
	while (more)
		more = lead->confirmation.set && !lead->confirmation.for_creep
			       ? continue_confirmation(search, benchmark, lead)
			       : narrow_down(search, benchmark, lead);
}
