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
} PerfTally;

PerfTally perf_tally_new(void);
void perf_tally_clear(PerfTally *tally);

/* Where the search for a hash starts. */
static inline PerfSum *perf_tally_home(const PerfTally *tally, uint64_t hash)
{
	return &tally->slots[hash >> (64 - tally->bits)];
}

/* The sum with that hash, or the free slot for it. */
static inline PerfSum *perf_tally_find(const PerfTally *tally, uint64_t hash)
{
	size_t index = perf_tally_home(tally, hash) - tally->slots,
	       mask = ((size_t)1 << tally->bits) - 1;

	while (tally->slots[index].cost.samples > 0 && tally->slots[index].hash != hash)
		index = (index + 1) & mask;
	return &tally->slots[index];
}

/* Adds a sum that is not there yet. */
void perf_tally_add(PerfTally *tally, Profile *profile, PerfSum sum);

/* Moves all sums into the profile. */
void perf_tally_flush(PerfTally *tally, Profile *profile);
