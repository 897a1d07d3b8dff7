/* What a hunt has learned, in order. */
#pragma once

#include "store/db.h"

typedef struct {
	int64_t id;
	int64_t build, pair, merge; /* one of the three */
	bool earlier;
} Observation;

void store_observe(Store *store, int64_t hunt, Observation observation, const char *reason);

/* A GArray of the Observations that came after the one with the id `after`. */
GArray *store_observations(Store *store, int64_t hunt, int64_t after);
