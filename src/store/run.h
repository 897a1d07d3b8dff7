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

/* A row of run_value. */
typedef struct {
	const char *metric;
	const char *score; /* NULL unless the metric is "score" */
	const char *unit;
	double value;
	bool higher_is_better;
} RunValue;

typedef struct {
	const char *function;
	double seconds;
} KernelCount;

/* Where a run's time went; see sql/012-values.sql. */
typedef struct {
	bool is_known;
	double user_seconds, kernel_seconds, waiting_seconds, stolen_seconds;
	int64_t page_faults, context_switches;
} RunUsage;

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
	double work; /* 0 or NaN: none */
	bool is_fixed_in_time;
	RunUsage usage;
	const RunValue *values;
	const KernelCount *kernel_counts;
	size_t value_count, kernel_function_count;
} RunSummary;
RECORD_DECLARE(RunSummary);

/* Gives the run's id. */
int64_t store_run_add(Store *store, const RunOrigin *origin, const RunSummary *run);
