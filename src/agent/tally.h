/* Samples counted by stack, in memory that grows with the code and not with the time. */
#pragma once

#include "agent/objects.h"

typedef struct {
	Object *object;
	uint64_t offset;
} Place;

typedef struct {
	struct TallyFrame *frames;
	size_t count, capacity;
	uint32_t *slots; /* a hash table of frame numbers, which start at 1 */
	size_t slot_count;
	uint64_t samples;
} Tally;

/* Counts one sample. `stack` has the sampled place first, then its callers. */
void tally_add(Tally *tally, const Place *stack, size_t depth);

/* Sends the objects, functions and frames. Only once for a tally. */
void tally_send(const Tally *tally);

void tally_clear(Tally *tally);
