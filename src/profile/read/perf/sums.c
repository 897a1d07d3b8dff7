#include "profile/read/perf/sums.h"

enum { FIRST_BITS = 8, MOST_BITS = 18 };

static PerfSums with_bits(unsigned bits)
{
	return (PerfSums){g_new0(PerfSum, (size_t)1 << bits), bits, 0};
}

PerfSums perf_sums_new(void)
{
	return with_bits(FIRST_BITS);
}

void perf_sums_clear(PerfSums *sums)
{
	g_free(sums->slots);
}

static void grow(PerfSums *sums)
{
	PerfSums larger = with_bits(sums->bits + 1);

	for (size_t i = 0; i < (size_t)1 << sums->bits; i++)
		if (sums->slots[i].cost.samples > 0)
			*perf_sums_find(&larger, sums->slots[i].hash) = sums->slots[i];
	larger.used = sums->used;
	perf_sums_clear(sums);
	*sums = larger;
}

void perf_sums_add(PerfSums *sums, Profile *profile, PerfSum sum)
{
	*perf_sums_find(sums, sum.hash) = sum;
	if (++sums->used < 3U << (sums->bits - 2))
		return;
	if (sums->bits < MOST_BITS)
		grow(sums);
	else
		perf_sums_flush(sums, profile);
}

void perf_sums_flush(PerfSums *sums, Profile *profile)
{
	for (size_t i = 0; i < (size_t)1 << sums->bits; i++) {
		PerfSum *sum = &sums->slots[i];

		if (sum->cost.samples == 0)
			continue;
		profile_event_add(profile->events->pdata[sum->event],
				  profile->stacks->pdata[sum->stack], sum->cost);
		sum->cost.samples = 0;
	}
	sums->used = 0;
}
