#include "search/failure.h"

#include "search/lead.h"

typedef enum { HEALTH_UNSURE, HEALTH_SOUND, HEALTH_FAILING } Health;

/* Fresh pairs in which only the newer side fails, with none in which the older does. */
enum { STEADY_PROOF = 6, FLAKY_PROOF = 14 };
/* Runs without failure that clear a payload, once failures are known to come and go. */
enum { FLAKY_RUNS = 6 };

static bool is_flaky(const Benchmark *benchmark)
{
	for (size_t i = 0; i < benchmark->n_payloads; i++)
		if (benchmark->payloads[i]->failed && benchmark->payloads[i]->ran)
			return true;
	return false;
}

static Health health(const Payload *payload, bool flaky)
{
	if (payload->failed >= 2)
		return 8 * payload->failed > payload->ran ? HEALTH_FAILING : HEALTH_SOUND;
	if (payload->failed == 1 && !flaky)
		return HEALTH_FAILING;
	return payload->ran >= (flaky ? FLAKY_RUNS * (1 + payload->failed) : 1) ? HEALTH_SOUND
										: HEALTH_UNSURE;
}

static void want_runs(const Benchmark *benchmark, Lead *lead, size_t older, size_t newer)
{
	size_t low = lead->ladder.rungs[older].last, high = lead->ladder.rungs[newer].first;
	const Duel *duel = hunt_duel_between(benchmark, lead->line, low, high);

	lead->want = (Want){WANT_MEASURE,
			    "see whether it fails",
			    {low, high},
			    SEARCH_LOCATE,
			    duel ? duel->n_rows + duel->n_mishaps : 0,
			    1};
}

static void confirm(const Search *search, Benchmark *benchmark, Lead *lead, size_t gap, bool flaky)
{
	const Rung *rungs = &lead->ladder.rungs[gap];
	Duel *duel = hunt_duel(search, benchmark, rungs[0].payload, rungs[1].payload);
	Trial *trial = &lead->trial;
	unsigned shown = 0, needed = flaky ? FLAKY_PROOF : STEADY_PROOF;

	*trial = (Trial){duel, rungs[0].last, rungs[1].first,
			 trial->duel == duel ? trial->from : duel->n_mishaps};
	for (size_t i = trial->from; i < duel->n_mishaps; i++) {
		if (duel->mishaps[i].failed[0]) {
			trial->from = i + 1;
			shown = 0;
		} else {
			shown += duel->mishaps[i].confirms;
		}
	}
	if (shown < needed) {
		lead->want = (Want){
			WANT_MEASURE,   "confirm the failure",          {trial->low, trial->high},
			SEARCH_CONFIRM, duel->n_rows + duel->n_mishaps, needed - shown};
		return;
	}

	/* What ran before the failure may have got slower too. */
	if (!lead->branched && lead->to == benchmark->end &&
	    payload_is_unusable(lead->ladder.rungs[lead->ladder.n_rungs - 1].payload))
		benchmark->end = trial->low;
	lead_convict(search, lead,
		     (Verdict){.low = trial->low,
			       .high = trial->high,
			       .rows = {duel, true, trial->from, duel->n_mishaps}},
		     lead_status_for(trial));
	lead->done = true;
}

void failure_update(const Search *search, Benchmark *benchmark, Lead *lead)
{
	const Ladder *ladder = &lead->ladder;
	bool flaky = is_flaky(benchmark);
	size_t last = ladder->n_rungs - 1, sound = 0, failing = last;
	Health first_health = health(ladder->rungs[0].payload, flaky);
	Health last_health = health(ladder->rungs[last].payload, flaky);

	if (first_health == HEALTH_FAILING || last_health == HEALTH_SOUND) {
		lead->done = true;
		return;
	}
	if (first_health == HEALTH_UNSURE || last_health == HEALTH_UNSURE) {
		want_runs(benchmark, lead, 0, last);
		return;
	}
	for (size_t r = 1; r < last; r++)
		if (health(ladder->rungs[r].payload, flaky) == HEALTH_SOUND)
			sound = r;
	for (size_t r = last; r > sound; r--)
		if (health(ladder->rungs[r].payload, flaky) == HEALTH_FAILING)
			failing = r;

	belief_init(&lead->belief, last);
	for (size_t gap = sound; gap < failing; gap++)
		lead->belief.odds[gap].passes = 1.0 / (failing - sound);
	if (failing - sound > 1)
		want_runs(benchmark, lead, sound, (sound + failing) / 2);
	else if (!lead_split(benchmark, lead, sound))
		confirm(search, benchmark, lead, sound, flaky);
}
