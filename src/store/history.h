/*
 * Measurements over commits. No function here reads more as history grows. Rows are JSON objects,
 * as from store_rows().
 */
#pragma once

#include "store/db.h"

/* A stretch of a benchmark's history, or with `benchmark` 0 of a whole job's. */
typedef struct {
	int64_t job, benchmark;
	int64_t until; /* its newest point; 0 for the newest of all */
	unsigned limit;
} HistoryWindow;

/*
 * The points with a build or a run, newest first: "point", "commit", "component", "subject",
 * "author" and "committed_at".
 */
json_t *store_history_points(Store *store, const HistoryWindow *window);

/* The benchmark's point `limit` places after `until`; 0 if its history ends before that. */
int64_t store_history_later(Store *store, const HistoryWindow *window);

/* A benchmark at a point. Of its runs there, and of equal payloads', only the newest are read. */
typedef struct {
	int64_t benchmark, point;
	const char *board; /* NULL for any */
} HistoryPlace;

/* The newest build: "outcome", "reason", "log", "artifacts", "identity", "code_size"; or NULL. */
json_t *store_history_build(Store *store, const HistoryPlace *place);

/*
 * The cost of a pass, of a function or with NULL of the benchmark, for each "board", "event" and
 * "outcome": "runs", "own_runs" (made at this very point), "mean", "variance", "least" and "most"
 * in events, "samples", and the board's "noise_common" and "noise_own".
 */
json_t *store_history_costs(Store *store, const HistoryPlace *place, const char *function);

/* The good runs, newest first: "id", "board", "event". */
json_t *store_history_runs(Store *store, const HistoryPlace *place);

/* The columns of store_history_counts(). Samples and cost, in events, are of one pass. */
enum { RUN_FUNCTION, RUN_OBJECT, RUN_SAMPLES, RUN_COST, RUN_SHARE };

/* A run's functions, the costliest first; all of them if `limit` is 0. */
Query *store_history_counts(Store *store, int64_t run, unsigned limit);

/*
 * What was found there about a function, or with NULL about any: "id", "commit", "status", "kind",
 * "function", "change" and "triage". Reproductions and what was dismissed are left out.
 */
json_t *store_history_findings(Store *store, const HistoryPlace *place, const char *function);
