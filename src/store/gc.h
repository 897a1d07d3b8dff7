/* What a collection of garbage in the state folder must know. */
#pragma once

#include "store/db.h"

/* When the last one began, or NaN if nothing has been built or run since. */
double store_gc_owed_since(Store *store);
void store_gc_begin(Store *store, double now);

/* The largest keep_limit that a job sets, or 0. */
int64_t store_gc_limit(Store *store);

/* When the oldest work in hand began, or `now`. */
double store_gc_oldest_work(Store *store, double now);

/*
 * The paths that unfinished hunts, open findings and the daemon's baselines need, and
 * of imported recordings, which no run could make again.
 */
const char **store_gc_needed(Store *store, Arena *arena);
