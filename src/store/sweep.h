/* What a sweep of the state folder must know. */
#pragma once

#include "store/db.h"

/* When the last sweep began, or NaN if nothing has been built or run since. */
double store_sweep_owed_since(Store *store);
void store_sweep_begin(Store *store, double now);

/* The largest keep_limit that a job sets, or 0. */
int64_t store_sweep_limit(Store *store);

/* When the oldest work in hand began, or `now`. */
double store_sweep_oldest_work(Store *store, double now);

/*
 * An array of the paths that unfinished hunts, open findings and the daemon's baselines need, and
 * of imported recordings, which no run could make again.
 */
json_t *store_sweep_needed(Store *store);
