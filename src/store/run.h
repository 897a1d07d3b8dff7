/* Runs and their counts. */
#pragma once

#include "search/search.h"
#include "store/db.h"

typedef struct {
	int64_t benchmark, point, board;
	int64_t payload; /* 0 for an imported profile */
	unsigned repeat;
} RunOrigin;

typedef struct {
	const char *name, *object;
	int64_t samples, weight;
} RunCount;

typedef struct {
	uint64_t caller, callee; /* indices into the counts */
} RunCall;

/* What the database keeps of a run. sql/001-measurements.sql explains the members. */
typedef struct {
	SearchOutcome outcome;
	const char *detail, *event, *recording;
	int64_t period, samples, weight, unresolved, lost, throttled, instructions, cycles;
	double seconds;
	const json_t *environment;
	const RunCount *counts;
	const RunCall *calls;
	size_t function_count, call_count;
} RunSummary;
RECORD_DECLARE(RunSummary);

/* Gives the run's id. */
int64_t store_run_add(Store *store, const RunOrigin *origin, const RunSummary *run);
