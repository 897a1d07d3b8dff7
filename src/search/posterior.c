#include "search/posterior.h"

#include <math.h>
#include <stdlib.h>

#include "search/lead.h"
#include "stats/memory.h"

/* All constants here are tuned in tests/sim. */

/* Prior odds against a jump: in the branch of a slower merge, for a fresh lead, once a jump is
 * found, and in a routine check. */
static const double NONE_IN_BRANCH = 0.01;
static const double NONE_AT_FIRST = 1;
static const double NONE_MORE = 3;
static const double NONE_IN_ROUTINE = 10;
/* One or two pairs cannot show up a burst, so they are trusted less than the model says. */
static const double BURST_ALLOWANCE = 0.3;
/* Effects do not add up exactly: references differ between sets. */
static const double SLACK_OF_CUT = 0.05;
static const double SLACK_OF_MEAN = 0.03;

Effect lead_effect(const Lead *lead, const PairSet *set)
{
	return effect_read(ALL_PAIRS(set), &lead->group, EFFECT_PLAIN);
}

/*
 * All functions are looked at after a conviction, so it settles its gap for every lead. But each
 * follows a merge by itself, and creep in one function says nothing of a step in another. Nor
 * does a commit that sped one up.
 */
static bool speaks_for(const Lead *owner, const Verdict *verdict, const Lead *lead)
{
	if (owner->line != lead->line || owner->failure)
		return owner == lead;
	if (verdict->status == SEARCH_IMPROVED)
		return lead_effect(lead, verdict->comparison.set).mean < lead->cut / 2 ||
		       group_has(&verdict->group, lead->group.members[0]);
	if (owner == lead)
		return true;
	if (verdict->status == SEARCH_CONFIRMED)
		return !lead->group.count || !lead->line->points[verdict->high].merge;
	return verdict->status == SEARCH_NARROWED;
}

const Verdict *lead_verdict_at(const Benchmark *benchmark, const Lead *lead, size_t gap)
{
	size_t low = gap_low(&lead->segments, gap), high = gap_high(&lead->segments, gap);
	const Verdict *found = NULL;

	for (size_t i = 0; i < benchmark->n_leads; i++) {
		const Lead *owner = benchmark->leads[i];

		for (size_t v = 0; v < owner->n_verdicts; v++) {
			const Verdict *verdict = &owner->verdicts[v];

			if (verdict->low <= low && high <= verdict->high &&
			    speaks_for(owner, verdict, lead) &&
			    (!found || verdict->status < found->status))
				found = verdict;
		}
	}
	return found;
}

bool verdict_explains(const Verdict *verdict)
{
	return verdict->status != SEARCH_DISMISSED || verdict->reason == COST_ONLY_MOVED;
}

bool lead_has_explained_part(const Benchmark *benchmark, const Lead *lead)
{
	for (size_t i = 0; i < benchmark->n_leads; i++) {
		const Lead *owner = benchmark->leads[i];

		for (size_t v = 0; v < owner->n_verdicts; v++)
			if (speaks_for(owner, &owner->verdicts[v], lead) &&
			    verdict_is_real(&owner->verdicts[v]))
				return true;
	}
	return false;
}

Effect lead_less_culprits(const Benchmark *benchmark, const Lead *lead, Effect left)
{
	bool *counted = NEW(bool, lead->line->length);

	for (size_t i = 0; i < benchmark->n_leads; i++) {
		const Lead *owner = benchmark->leads[i];

		for (size_t v = 0; v < owner->n_verdicts; v++) {
			const Verdict *verdict = &owner->verdicts[v];

			if (!speaks_for(owner, verdict, lead) || !verdict_explains(verdict) ||
			    counted[verdict->high])
				continue;

			Effect part = lead_effect(lead, verdict->comparison.set);

			counted[verdict->high] = true;
			left.mean -= part.mean;
			left.variance += part.variance;
			left.bias += part.bias;
		}
	}
	free(counted);
	return left;
}

Estimate lead_remainder(const Benchmark *benchmark, const Lead *lead)
{
	Effect ends = lead_effect(
		lead, benchmark_set_between(benchmark, lead->line, lead->from, lead->to));

	return effect_estimate(lead_less_culprits(benchmark, lead, ends), (Scatter){0});
}

static void weigh_sizes(Benchmark *benchmark, Lead *lead)
{
	for (size_t g = 0; g < lead->belief.gaps; g++) {
		const Segment *sides = &lead->segments.all[g];
		const PairSet *set = benchmark_set(benchmark, sides[0].payload, sides[1].payload);
		Odds *odds = &lead->belief.odds[g];

		if (!odds->settled && lead_effect(lead, set).mean > lead->cut)
			odds->some = odds->passes = odds->clear = 1;
	}
}

/* Fills in one measurement a pair set, with the model's variance, and returns how many. */
static size_t read_pair_sets(const Benchmark *benchmark, Lead *lead, Measurement *measurements)
{
	double pairs = 0, precision = 0;
	size_t count = 0;

	lead->scatter = (Scatter){0};
	lead->lent = 1;
	for (size_t d = 0; d < benchmark->n_sets; d++) {
		const PairSet *set = benchmark->sets[d];
		size_t a = segments_find(&lead->segments, 0, set->sides[0]);
		size_t b = segments_find(&lead->segments, 0, set->sides[1]);

		if (a == NOWHERE || b == NOWHERE || a == b || !set->n_pairs)
			continue;

		Effect effect = lead_effect(lead, set);

		measurements[count++] = (Measurement){
			a < b ? (Span){a, b} : (Span){b, a}, a < b ? effect.mean : -effect.mean,
			effect.variance * (1 + BURST_ALLOWANCE / effect.count) + effect.bias};
		lead->lent = effect.lent;
		lead->steady = effect.steady;
		pairs += effect.count;
		precision += 1 / effect.variance;
		if (set != lead->confirmation.set) {
			lead->scatter.squares += effect.scatter.squares;
			lead->scatter.dof += effect.scatter.dof;
		}
	}
	lead->pair_variance = count ? pairs / precision : lead->cut * lead->cut;
	return count;
}

static void weigh_runs(const Benchmark *benchmark, Lead *lead, double none)
{
	const Segments *segments = &lead->segments;
	Measurement *measurements = NEW(Measurement, benchmark->n_sets + segments->count);
	size_t count = read_pair_sets(benchmark, lead, measurements);
	Effect unit = {.variance = 1,
		       .scatter = lead->scatter,
		       .lent = lead->lent,
		       .steady = lead->steady};
	double scale = pow(effect_estimate(unit, (Scatter){0}).error, 2);
	double slack = pow(SLACK_OF_CUT * lead->cut, 2);

	lead->pair_variance *= scale;
	for (size_t i = 0; i < count; i++)
		measurements[i].variance = scale * measurements[i].variance + slack +
					   pow(SLACK_OF_MEAN * measurements[i].mean, 2) / 4;

	/* Where a payload comes back, as after a revert, the jumps between add up to nothing. */
	for (size_t r = 0; r < segments->count; r++) {
		size_t again = segments_find(segments, r + 1, segments->all[r].payload);

		if (again != NOWHERE)
			measurements[count++] = (Measurement){{r, again}, 0, slack};
	}
	belief_update(&lead->belief, measurements, count, lead->cut, none);
	free(measurements);
}

static double odds_against(const Search *search, const Benchmark *benchmark, const Lead *lead)
{
	size_t branches = 0, found = 0;

	if (lead->routine)
		return NONE_IN_ROUTINE;
	for (size_t g = 0; g < lead->belief.gaps; g++)
		found += lead->belief.odds[g].settled &&
			 verdict_is_real(lead_verdict_at(benchmark, lead, g));
	if (found)
		return NONE_MORE / (found * found);
	for (size_t i = 1; i < search->n_lines; i++)
		branches += search->lines[i]->merge == lead->line->merge;
	return lead->parent ? NONE_IN_BRANCH * branches * branches : NONE_AT_FIRST;
}

void posterior_update(const Search *search, Benchmark *benchmark, Lead *lead)
{
	size_t gaps = lead->segments.count - 1;
	double *priors = NEW(double, gaps);

	belief_deinit(&lead->belief);
	belief_init(&lead->belief, gaps);
	segments_priors(&lead->segments, lead->line, &lead->group, priors);
	for (size_t g = 0; g < gaps; g++)
		lead->belief.odds[g] =
			(Odds){priors[g], lead_verdict_at(benchmark, lead, g) != NULL};
	free(priors);
	if (benchmark->metric->noise == METRIC_NOISE_NONE)
		weigh_sizes(benchmark, lead);
	else
		weigh_runs(benchmark, lead, odds_against(search, benchmark, lead));
}
