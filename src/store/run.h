/* Runs and their counts. */
#pragma once

#include "store/db.h"

typedef struct {
	int64_t benchmark, point, board;
	int64_t payload; /* 0 for an imported profile */
	unsigned repeat;
} RunOrigin;

/* `run` is from run_digest() in hunt/run_summary.h. Gives the run's id. */
int64_t store_run_add(Store *store, const RunOrigin *origin, const json_t *run);
