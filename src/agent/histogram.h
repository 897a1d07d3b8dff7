/* Samples counted by stack, in memory that grows with the code and not with the time. */
#pragma once

#include "agent/objects.h"

typedef struct {
	Object *object;
	uint64_t offset;
} Location;

typedef struct {
	struct HistogramFrame *frames;
	size_t count, capacity;
	uint32_t *slots; /* a hash table of frame numbers, which start at 1 */
	size_t slot_count;
	uint64_t samples;
} Histogram;

/* Counts one sample. `stack` has the sampled location first, then its callers. */
void histogram_add(Histogram *histogram, const Location *stack, size_t depth);

/* Sends the objects, functions and frames, once. Also the files in `mapped`, unless that is NULL.
 */
void histogram_send(const Histogram *histogram, const Objects *mapped);

void histogram_clear(Histogram *histogram);
