/* The built points of a stretch of line, for one benchmark. Neighbours with equal payloads make
 * one segment; gap g lies between segments g and g + 1. */
#pragma once

#include "compare/group.h"
#include "search/line.h"

typedef struct {
	Payload *payload;
	size_t first, last;
} Segment;

typedef struct {
	Segment *all;
	size_t count;
} Segments;

/* Leaves out what does not build and, unless `with_failing`, what does not run. */
Segments segments_new(const Line *line, size_t from, size_t to, size_t benchmark,
		      bool with_failing);

static inline size_t gap_low(const Segments *segments, size_t gap)
{
	return segments->all[gap].last;
}

static inline size_t gap_high(const Segments *segments, size_t gap)
{
	return segments->all[gap + 1].first;
}

/* The first segment from `start` on that has the payload, or NOWHERE. */
size_t segments_find(const Segments *segments, size_t start, const Payload *payload);

/* Each gap's chance of holding the commit that slowed the group, judged by the code alone. */
void segments_priors(const Segments *segments, const Line *line, const Group *group,
		     double *priors);
