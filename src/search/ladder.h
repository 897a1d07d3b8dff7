/* The built points of a stretch of line, for one benchmark. Neighbours with equal payloads make
 * one rung; gap g lies between rungs g and g + 1. */
#pragma once

#include "search/group.h"
#include "search/line.h"

typedef struct {
	Payload *payload;
	size_t first, last;
} Rung;

typedef struct {
	Rung *rungs;
	size_t n_rungs;
} Ladder;

/* Leaves out what does not build and, unless `with_failing`, what does not run. */
Ladder ladder_new(const Line *line, size_t from, size_t to, size_t benchmark, bool with_failing);

static inline size_t ladder_low(const Ladder *ladder, size_t gap)
{
	return ladder->rungs[gap].last;
}

static inline size_t ladder_high(const Ladder *ladder, size_t gap)
{
	return ladder->rungs[gap + 1].first;
}

/* The first rung from `start` on that has the payload, or NOWHERE. */
size_t ladder_find(const Ladder *ladder, size_t start, const Payload *payload);

/* Each gap's chance of holding the commit that slowed the group, judged by the code alone. */
void ladder_priors(const Ladder *ladder, const Line *line, const Group *group, double *priors);
