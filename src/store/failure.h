/* Builds that failed, and how far that is to be believed. */
#pragma once

#include "store/db.h"

/*
 * How often a build's point has failed, for its benchmark and recipe, since it last built. Only
 * builds with an id above `after` count.
 */
unsigned store_build_failures(Store *store, int64_t build, int64_t after);

int64_t store_newest_build(Store *store);

/* Deletes a hunt's observations of the builds that failed at a point. */
void store_forget_failures(Store *store, int64_t hunt, int64_t point);

typedef struct {
	int64_t id, point;
	bool is_ok, timed_out;
	const char *reason; /* why the hunt asked for it */
} SeenBuild;

/* All that a hunt has observed, in order. */
SeenBuild *store_builds_seen(Store *store, Arena *arena, int64_t hunt, size_t *count);
