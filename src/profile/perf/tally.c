#include "profile/perf/tally.h"

enum { FIRST_BITS = 8, MOST_BITS = 18 };

static PerfTally with_bits(unsigned bits)
{
	return (PerfTally){g_new0(PerfSum, (size_t)1 << bits), bits, 0};
}

PerfTally perf_tally_new(void)
{
	return with_bits(FIRST_BITS);
}

void perf_tally_clear(PerfTally *tally)
{
	g_free(tally->slots);
}

static void grow(PerfTally *tally)
{
	PerfTally larger = with_bits(tally->bits + 1);

	for (size_t i = 0; i < (size_t)1 << tally->bits; i++)
		if (tally->slots[i].cost.samples > 0)
			*perf_tally_find(&larger, tally->slots[i].hash) = tally->slots[i];
	larger.used = tally->used;
	perf_tally_clear(tally);
	*tally = larger;
}

void perf_tally_add(PerfTally *tally, Profile *profile, PerfSum sum)
{
	*perf_tally_find(tally, sum.hash) = sum;
	if (++tally->used < 3U << (tally->bits - 2))
		return;
	if (tally->bits < MOST_BITS)
		grow(tally);
	else
		perf_tally_flush(tally, profile);
}

void perf_tally_flush(PerfTally *tally, Profile *profile)
{
	for (size_t i = 0; i < (size_t)1 << tally->bits; i++) {
		PerfSum *sum = &tally->slots[i];

		if (sum->cost.samples == 0)
			continue;
		profile_event_add(profile->events->pdata[sum->event],
				  profile->stacks->pdata[sum->stack], sum->cost);
		sum->cost.samples = 0;
	}
	tally->used = 0;
}
