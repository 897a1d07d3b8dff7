/*
 * Sums the samples that are alike, so that only the first of them is worked into a stack. They are
 * known by a 64-bit hash alone: two of a full table's collide about once in a billion files.
 */
#pragma once

#include "profile/profile.h"

typedef struct {
	uint64_t hash;
	ProfileCost cost;      /* no samples: the slot is free */
	unsigned event, stack; /* indexes in the profile */
} PerfSum;

typedef struct {
	PerfSum *slots;
	unsigned bits, used;
} PerfSums;

PerfSums perf_sums_new(void);
void perf_sums_clear(PerfSums *sums);

/* Where the search for a hash starts. */
static inline PerfSum *perf_sums_home(const PerfSums *sums, uint64_t hash)
{
	return &sums->slots[hash >> (64 - sums->bits)];
}

/* The sum with that hash, or the free slot for it. */
static inline PerfSum *perf_sums_find(const PerfSums *sums, uint64_t hash)
{
	size_t index = perf_sums_home(sums, hash) - sums->slots,
	       mask = ((size_t)1 << sums->bits) - 1;

	while (sums->slots[index].cost.samples > 0 && sums->slots[index].hash != hash)
		index = (index + 1) & mask;
	return &sums->slots[index];
}

/* Adds a sum that is not there yet. */
void perf_sums_add(PerfSums *sums, Profile *profile, PerfSum sum);

/* Moves all sums into the profile. */
void perf_sums_flush(PerfSums *sums, Profile *profile);
