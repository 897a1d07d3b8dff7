#include "search/survey.h"

#include <math.h>
#include <stdlib.h>

#include "search/lead.h"
#include "stats/memory.h"

/* Prior odds against a jump: in the branch of a slower merge, for a fresh lead, once a jump is
 * found, and in a routine check. */
static const double NONE_IN_BRANCH = 0.01;
static const double NONE_AT_FIRST = 1;
static const double NONE_MORE = 3;
static const double NONE_IN_ROUTINE = 10;
/* One or two pairs cannot show up a burst, so they are trusted less than the model says. */
static const double BURST_ALLOWANCE = 0.3;
/* Readings do not add up exactly: references differ between duels. */
static const double SLACK_OF_CUT = 0.05;
static const double SLACK_OF_MEAN = 0.03;

Reading survey_read(const Search *search, const Lead *lead, const Duel *duel)
{
	return hunt_read(search, ALL_ROWS(duel), &lead->group, GAUGE_SLOWER);
}

const Verdict *survey_verdict(const Benchmark *benchmark, const Lead *lead, size_t gap)
{
	size_t low = ladder_low(&lead->ladder, gap), high = ladder_high(&lead->ladder, gap);

	for (size_t i = 0; i < benchmark->n_leads; i++) {
		const Lead *other = benchmark->leads[i];

		/* A slower function explains a slower benchmark. */
		if (other != lead &&
		    (lead->group.count || !other->group.count || other->line != lead->line))
			continue;
		for (size_t v = 0; v < other->n_verdicts; v++) {
			const Verdict *verdict = &other->verdicts[v];

			if (verdict->low <= low && high <= verdict->high &&
			    (other == lead || verdict_is_real(verdict)))
				return verdict;
		}
	}
	return NULL;
}

static void survey_sizes(const Search *search, Benchmark *benchmark, Lead *lead)
{
	for (size_t g = 0; g < lead->belief.gaps; g++) {
		const Rung *rungs = &lead->ladder.rungs[g];
		const Duel *duel = hunt_duel(search, benchmark, rungs[0].payload, rungs[1].payload);
		Odds *odds = &lead->belief.odds[g];

		if (!odds->settled && survey_read(search, lead, duel).mean > lead->cut)
			odds->some = odds->passes = odds->clear = 1;
	}
}

/* Fills in one sighting a duel, with the model's variance, and returns how many. */
static size_t sight_duels(const Search *search, const Benchmark *benchmark, Lead *lead,
			  Sighting *sightings)
{
	double pairs = 0, precision = 0;
	size_t count = 0;

	lead->scatter = (Scatter){0};
	for (size_t d = 0; d < benchmark->n_duels; d++) {
		const Duel *duel = benchmark->duels[d];
		size_t a = ladder_find(&lead->ladder, 0, duel->sides[0]);
		size_t b = ladder_find(&lead->ladder, 0, duel->sides[1]);

		if (a == NOWHERE || b == NOWHERE || a == b || !duel->n_rows)
			continue;

		Reading reading = survey_read(search, lead, duel);

		sightings[count++] = (Sighting){
			a < b ? (Span){a, b} : (Span){b, a}, a < b ? reading.mean : -reading.mean,
			reading.variance * (1 + BURST_ALLOWANCE / reading.count)};
		pairs += reading.count;
		precision += 1 / reading.variance;
		if (duel != lead->trial.duel) {
			lead->scatter.squares += reading.scatter.squares;
			lead->scatter.dof += reading.scatter.dof;
		}
	}
	lead->pair_variance = count ? pairs / precision : lead->cut * lead->cut;
	return count;
}

static void survey_runs(const Search *search, const Benchmark *benchmark, Lead *lead, double none)
{
	const Ladder *ladder = &lead->ladder;
	Sighting *sightings = NEW(Sighting, benchmark->n_duels + ladder->n_rungs);
	size_t count = sight_duels(search, benchmark, lead, sightings);
	Reading unit = {.variance = 1, .scatter = lead->scatter, .whole = !lead->group.count};
	double scale = pow(gauge_estimate(unit, (Scatter){0}).error, 2);
	double slack = pow(SLACK_OF_CUT * lead->cut, 2);

	lead->pair_variance *= scale;
	for (size_t i = 0; i < count; i++)
		sightings[i].variance = scale * sightings[i].variance + slack +
					pow(SLACK_OF_MEAN * sightings[i].mean, 2) / 4;

	/* Where a payload comes back, as after a revert, the jumps between add up to nothing. */
	for (size_t r = 0; r < ladder->n_rungs; r++) {
		size_t again = ladder_find(ladder, r + 1, ladder->rungs[r].payload);

		if (again != NOWHERE)
			sightings[count++] = (Sighting){{r, again}, 0, slack};
	}
	belief_update(&lead->belief, sightings, count, lead->cut, none);
	free(sightings);
}

static double odds_against(const Lead *lead)
{
	if (lead->routine)
		return NONE_IN_ROUTINE;
	if (lead_found(lead))
		return NONE_MORE;
	return lead->branched ? NONE_IN_BRANCH : NONE_AT_FIRST;
}

void survey_lead(const Search *search, Benchmark *benchmark, Lead *lead)
{
	size_t gaps = lead->ladder.n_rungs - 1;
	double *priors = NEW(double, gaps);

	belief_deinit(&lead->belief);
	belief_init(&lead->belief, gaps);
	ladder_priors(&lead->ladder, lead->line, &lead->group, priors);
	for (size_t g = 0; g < gaps; g++)
		lead->belief.odds[g] =
			(Odds){priors[g], survey_verdict(benchmark, lead, g) != NULL};
	free(priors);
	if (!metric_needs_runs(search->settings.metric))
		survey_sizes(search, benchmark, lead);
	else
		survey_runs(search, benchmark, lead, odds_against(lead));
}
