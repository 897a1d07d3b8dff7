#include "search/failure.h"

#include "search/lead.h"

#include <math.h>

typedef enum { HEALTH_UNSURE, HEALTH_SOUND, HEALTH_FAILING } Health;

/* All constants here are tuned in tests/sim. */

/* Fresh pairs in which only the newer side fails, where no payload both runs and fails. */
enum { STEADY_PROOF = 6 };

/* The Bayes factor that it takes otherwise: 14 such pairs, if none goes the other way. */
static const double FLAKY_LEVEL = 2000;

/* Passes without failure that clear a payload, once failures are known to come and go. */
enum { FLAKY_RUNS = 6 };

/* A payload fails if it does so this often, and this many times as often as the good end. */
static const double FAILING_RATE = 1.0 / 9;
static const double FAILING_MULTIPLE = 2.5;

static unsigned failures(const Lead *lead, const Payload *payload)
{
	return lead->only_that_failure ? payload->passes[lead->failure]
				       : payload_failures(payload, lead->failure);
}

static bool is_flaky(const Benchmark *benchmark, const Lead *lead)
{
	for (size_t i = 0; i < benchmark->n_payloads; i++) {
		unsigned failed = failures(lead, benchmark->payloads[i]);

		if (failed && failed < payload_passes(benchmark->payloads[i]))
			return true;
	}
	return false;
}

static double failure_rate(const Lead *lead, const Payload *payload)
{
	return failures(lead, payload) / fmax(payload_passes(payload), 1);
}

static Health health(const Lead *lead, size_t segment, bool flaky)
{
	const Payload *payload = lead->segments.all[segment].payload;
	unsigned failed = failures(lead, payload), passes = payload_passes(payload);
	double usual = failure_rate(lead, lead->segments.all[0].payload);

	if (!flaky)
		return failed ? HEALTH_FAILING : passes ? HEALTH_SOUND : HEALTH_UNSURE;
	if (failed < 2 || (usual > 0 && passes < 2 * FLAKY_RUNS))
		return passes - failed >= FLAKY_RUNS * (1 + failed) ? HEALTH_SOUND : HEALTH_UNSURE;
	return failure_rate(lead, payload) > fmax(FAILING_RATE, FAILING_MULTIPLE * usual)
		       ? HEALTH_FAILING
		       : HEALTH_SOUND;
}

/* McNemar's question, of the pairs in which one side alone failed: the Bayes factor of a chance
 * that is uniform above a half against a half, to within its tail below a half. */
static bool only_newer_fails(unsigned newer, unsigned older)
{
	double log_beta = lgamma(newer + 1.0) + lgamma(older + 1.0) - lgamma(newer + older + 2.0);

	return newer > older && (newer + older + 1) * M_LN2 + log_beta >= log(FLAKY_LEVEL);
}

static void want_runs(const Benchmark *benchmark, Lead *lead, size_t older, size_t newer)
{
	size_t low = lead->segments.all[older].last, high = lead->segments.all[newer].first;
	const PairSet *set = benchmark_set_between(benchmark, lead->line, low, high);

	lead->want = (Want){WANT_MEASURE,  "see whether it fails", {low, high},
			    SEARCH_LOCATE, pair_set_tries(set),    1};
}

static void confirm(const Search *search, Benchmark *benchmark, Lead *lead, size_t gap, bool flaky)
{
	const Segment *sides = &lead->segments.all[gap];
	PairSet *set = benchmark_set(benchmark, sides[0].payload, sides[1].payload);
	Confirmation *test = &lead->confirmation;
	unsigned alone[2] = {0};

	/* A commit that ends one failure may merely bare the other. */
	if (lead->only_that_failure && !sides[0].payload->passes[SEARCH_RAN]) {
		lead->done = true;
		return;
	}

	*test = (Confirmation){set, sides[0].last, sides[1].first,
			       test->set == set ? test->from : set->n_failures};
	for (size_t i = test->from; i < set->n_failures; i++) {
		bool older = outcome_is_as_bad(set->failures[i].outcomes[0], lead->failure);
		bool newer = outcome_is_as_bad(set->failures[i].outcomes[1], lead->failure);

		alone[newer] += older != newer && (older || set->failures[i].confirms);
	}
	if (flaky ? !only_newer_fails(alone[1], alone[0]) : alone[1] < STEADY_PROOF) {
		lead->want = (Want){WANT_MEASURE,
				    "confirm the failure",
				    {test->low, test->high},
				    SEARCH_CONFIRM,
				    pair_set_tries(set),
				    alone[1] < STEADY_PROOF ? STEADY_PROOF - alone[1] : 2};
		return;
	}
	/* What was found hides the bad end's own failure, which may have begun later. */
	if (!lead->only_that_failure && payload_usual_failure(sides[1].payload) != lead->failure &&
	    !sides[1].payload->passes[lead->failure])
		lead_open(benchmark, (Lead){lead->line, test->high, lead->to, lead->failure,
					    .only_that_failure = true, .routine = true});
	/* What came before the failure may fail in another way, or have got slower. */
	if (!lead->parent && lead->to == benchmark->end &&
	    payload_is_unusable(lead->segments.all[lead->segments.count - 1].payload))
		benchmark->end = test->low;
	lead_convict(search, lead,
		     (Verdict){.low = test->low,
			       .high = test->high,
			       .comparison = {set, PAIRS_FRESH, test->from}},
		     lead_status_for(test));
	lead->done = true;
}

/* A suspect that was reverted is the culprit only if its revert still fails. */
static bool revert_is_unknown(const Benchmark *benchmark, Lead *lead, size_t gap, bool flaky)
{
	size_t at = line_find_revert(lead->line, gap_high(&lead->segments, gap));

	if (at > lead->to)
		return false;
	if (!line_product(lead->line, at, benchmark->index).known) {
		lead->want = (Want){WANT_BUILD, "build the revert", {at}};
		return true;
	}
	for (size_t s = gap + 1; s < lead->segments.count; s++) {
		if (lead->segments.all[s].first <= at && at <= lead->segments.all[s].last &&
		    health(lead, s, flaky) == HEALTH_UNSURE) {
			want_runs(benchmark, lead, gap, s);
			return true;
		}
	}
	return false;
}

void failure_update(const Search *search, Benchmark *benchmark, Lead *lead)
{
	const Segments *segments = &lead->segments;
	bool flaky = is_flaky(benchmark, lead);
	size_t last = segments->count - 1, sound = 0, failing = last;
	Health first_health = health(lead, 0, flaky);
	Health last_health = health(lead, last, flaky);

	if (first_health == HEALTH_FAILING || last_health == HEALTH_SOUND) {
		lead->done = true;
		return;
	}
	if (first_health == HEALTH_UNSURE || last_health == HEALTH_UNSURE) {
		want_runs(benchmark, lead, 0, last);
		return;
	}
	for (size_t r = 1; r < last; r++)
		if (health(lead, r, flaky) == HEALTH_SOUND)
			sound = r;
	for (size_t r = last; r > sound; r--)
		if (health(lead, r, flaky) == HEALTH_FAILING)
			failing = r;

	belief_init(&lead->belief, last);
	for (size_t gap = sound; gap < failing; gap++)
		lead->belief.odds[gap].passes = 1.0 / (failing - sound);
	if (failing - sound > 1)
		want_runs(benchmark, lead, sound, (sound + failing) / 2);
	else if (!lead_split(benchmark, lead, sound) &&
		 !revert_is_unknown(benchmark, lead, sound, flaky))
		confirm(search, benchmark, lead, sound, flaky);
}
