/* Measurements over commits. No function here reads more as history grows. */
#pragma once

#include "search/search.h"
#include "store/value.h"

/* A stretch of a benchmark's history, or with `benchmark` 0 of a whole job's. */
typedef struct {
	int64_t job, benchmark;
	int64_t until; /* its newest point; 0 for the newest of all */
	unsigned limit;
} HistoryWindow;

typedef struct {
	int64_t point, committed_at;
	const char *commit, *component, *subject, *author;
	bool is_merged;            /* it is on a branch, which lies just before its merge */
	int64_t place, fork_place; /* in history's order: its own, and that branch's start */
} HistoryPoint;
RECORD_DECLARE(HistoryPoint);

/* The points with a build or a run, newest first. */
HistoryPoint *store_history_points(Store *store, Arena *arena, const HistoryWindow *window,
				   size_t *count);

/* The benchmark's point `limit` places after `until`; 0 if its history ends before that. */
int64_t store_history_later(Store *store, const HistoryWindow *window);

/* A benchmark at a point. Of its runs there, and of equal payloads', only the newest are read. */
typedef struct {
	int64_t benchmark, point;
	const char *board; /* NULL for any */
} HistoryPlace;

typedef struct {
	const char *outcome, *reason, *log, *artifacts, *identity;
	OptionalInt code_size;
} HistoryBuild;
RECORD_DECLARE(HistoryBuild);

/* The newest, or NULL. */
HistoryBuild *store_history_build(Store *store, Arena *arena, const HistoryPlace *place);

typedef struct {
	const char *board, *event;
	SearchOutcome outcome;
	unsigned runs, own_runs;            /* the latter were made at this very point */
	double mean, variance, least, most; /* in events */
	double samples;
	double noise_common, noise_own; /* of the board */
	Quantity quantity; /* of a value, which has no event; of samples only `is_per_work` */
} HistoryCost;

/* The cost of a pass, of a function or with NULL of the benchmark, by board, event and outcome. */
HistoryCost *store_history_costs(Store *store, Arena *arena, const HistoryPlace *place,
				 const char *function, size_t *count);

enum { HISTORY_MOST_VALUES = 100 };

/* The same for the values of its good runs, or with `score` for that alone. Scores come last. */
HistoryCost *store_history_values(Store *store, Arena *arena, const HistoryPlace *place,
				  const char *score, size_t *count);

/* The id of the newest good run, or 0. */
int64_t store_history_newest_run(Store *store, const HistoryPlace *place);

typedef struct {
	const char *name, *object;
	double share;
} HotFunction;
RECORD_DECLARE(HotFunction);

/* A run's costliest functions, in order. */
HotFunction *store_history_hottest(Store *store, Arena *arena, int64_t run, unsigned limit,
				   size_t *count);

typedef struct {
	int64_t id;
	const char *commit, *function;
	const char *metric, *score; /* for a score, both are its name */
	SearchStatus status;
	SearchKind kind;
	int triage; /* in triage_names */
	double change;
	bool is_new; /* its function had no cost before, so the change says nothing */
} HistoryFinding;
RECORD_DECLARE(HistoryFinding);

/* What hunts of history found there, and did not dismiss, about a function, a score or any. */
HistoryFinding *store_history_findings(Store *store, Arena *arena, const HistoryPlace *place,
				       const char *function, const char *score, size_t *count);
