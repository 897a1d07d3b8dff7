/* What is stored about a commit, for those who read it back. */
#pragma once

#include "store/db.h"

/* For this folder: the runs of point ?1 and of its payloads, of benchmark ?2 on board ?3. */
#define MEASURED_RUNS_AT                                                                           \
	" FROM (SELECT run.id AS chosen FROM benchmark CROSS JOIN run"                             \
	" ON run.benchmark = benchmark.id AND run.point = ?1"                                      \
	" WHERE benchmark.job = (SELECT job FROM point WHERE id = ?1)"                             \
	" UNION SELECT run.id FROM build CROSS JOIN run USING (payload, benchmark)"                \
	" WHERE build.point = ?1) CROSS JOIN run ON run.id = chosen"                               \
	" JOIN benchmark ON benchmark.id = run.benchmark AND coalesce(benchmark.name = ?2, 1)"     \
	" JOIN board ON board.id = run.board AND coalesce(board.name = ?3, 1)"

/* Members that are NULL do not narrow the choice. */
typedef struct {
	const char *commit; /* the start of its id */
	const char *job, *benchmark, *board, *function;
} MeasuredFilter;

/*
 * Points with a build or a run, in history's order: [{"id", "job", "sha", "subject", "commits",
 * "committed_at"}]. `commits` is JSON text.
 */
json_t *store_points_at(Store *store, const MeasuredFilter *filter);

/*
 * A point's runs, and those of equal payloads at other points, oldest first: [{"benchmark",
 * "board", "outcome", "event", "repeat", "seconds", "weight", "recording", "architecture",
 * "ran_at", "id"}].
 */
json_t *store_runs_at(Store *store, int64_t point, const MeasuredFilter *filter);

/* The newest of each benchmark: [{"benchmark", "outcome", "identity", "code_size", "built_at"}]. */
json_t *store_builds_at(Store *store, int64_t point, const MeasuredFilter *filter);

/* The columns of store_counts_at(). */
enum {
	COUNT_RUN,
	COUNT_RAN_AT,
	COUNT_BENCHMARK,
	COUNT_BOARD,
	COUNT_EVENT,
	COUNT_FUNCTION,
	COUNT_OBJECT,
	COUNT_SAMPLES, /* a pass */
	COUNT_SHARE,
	COUNT_SECONDS, /* a pass: the function's share of the run's */
};

/* A row for each function of each run that store_runs_at() gives. */
Query *store_counts_at(Store *store, int64_t point, const MeasuredFilter *filter);
