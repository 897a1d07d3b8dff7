#include "search/failure.h"

#include "search/lead.h"

typedef enum { HEALTH_UNSURE, HEALTH_SOUND, HEALTH_FAILING } Health;

/* All constants here are tuned in tests/sim. */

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
	size_t low = lead->segments.all[older].last, high = lead->segments.all[newer].first;
	const PairSet *set = benchmark_set_between(benchmark, lead->line, low, high);

	lead->want = (Want){WANT_MEASURE,
			    "see whether it fails",
			    {low, high},
			    SEARCH_LOCATE,
			    set ? set->n_pairs + set->n_failures : 0,
			    1};
}

static void confirm(const Search *search, Benchmark *benchmark, Lead *lead, size_t gap, bool flaky)
{
	const Segment *sides = &lead->segments.all[gap];
	PairSet *set = benchmark_set(search, benchmark, sides[0].payload, sides[1].payload);
	Confirmation *confirmation = &lead->confirmation;
	unsigned shown = 0, needed = flaky ? FLAKY_PROOF : STEADY_PROOF;

	*confirmation =
		(Confirmation){set, sides[0].last, sides[1].first,
			       confirmation->set == set ? confirmation->from : set->n_failures};
	for (size_t i = confirmation->from; i < set->n_failures; i++) {
		if (set->failures[i].failed[0]) {
			confirmation->from = i + 1;
			shown = 0;
		} else {
			shown += set->failures[i].confirms;
		}
	}
	if (shown < needed) {
		lead->want = (Want){WANT_MEASURE,
				    "confirm the failure",
				    {confirmation->low, confirmation->high},
				    SEARCH_CONFIRM,
				    set->n_pairs + set->n_failures,
				    needed - shown};
		return;
	}

	/* What ran before the failure may have got slower too. */
	if (!lead->branched && lead->to == benchmark->end &&
	    payload_is_unusable(lead->segments.all[lead->segments.count - 1].payload))
		benchmark->end = confirmation->low;
	lead_convict(search, lead,
		     (Verdict){.low = confirmation->low,
			       .high = confirmation->high,
			       .comparison = {set, true, confirmation->from, set->n_failures}},
		     lead_status_for(confirmation));
	lead->done = true;
}

void failure_update(const Search *search, Benchmark *benchmark, Lead *lead)
{
	const Segments *segments = &lead->segments;
	bool flaky = is_flaky(benchmark);
	size_t last = segments->count - 1, sound = 0, failing = last;
	Health first_health = health(segments->all[0].payload, flaky);
	Health last_health = health(segments->all[last].payload, flaky);

	if (first_health == HEALTH_FAILING || last_health == HEALTH_SOUND) {
		lead->done = true;
		return;
	}
	if (first_health == HEALTH_UNSURE || last_health == HEALTH_UNSURE) {
		want_runs(benchmark, lead, 0, last);
		return;
	}
	for (size_t r = 1; r < last; r++)
		if (health(segments->all[r].payload, flaky) == HEALTH_SOUND)
			sound = r;
	for (size_t r = last; r > sound; r--)
		if (health(segments->all[r].payload, flaky) == HEALTH_FAILING)
			failing = r;

	belief_init(&lead->belief, last);
	for (size_t gap = sound; gap < failing; gap++)
		lead->belief.odds[gap].passes = 1.0 / (failing - sound);
	if (failing - sound > 1)
		want_runs(benchmark, lead, sound, (sound + failing) / 2);
	else if (!lead_split(benchmark, lead, sound))
		confirm(search, benchmark, lead, sound, flaky);
}
