/* What is stored about a commit, for those who read it back. */
#pragma once

#include "search/search.h"
#include "store/value.h"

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

typedef struct {
	int64_t id, committed_at;
	const char *job, *sha, *subject;
	json_t *commits;
} MeasuredPoint;

/* The plain points with a build or a run, in history's order. */
MeasuredPoint *store_points_at(Store *store, Arena *arena, const MeasuredFilter *filter,
			       size_t *count);

typedef struct {
	int64_t id, ran_at;
	const char *benchmark, *board, *architecture, *event, *recording;
	SearchOutcome outcome;
	double repeat, seconds, weight, work;
} MeasuredRun;

/* A point's runs, and those of equal payloads at other points, oldest first. */
MeasuredRun *store_runs_at(Store *store, Arena *arena, int64_t point, const MeasuredFilter *filter,
			   size_t *count);

typedef struct {
	int64_t id, built_at, code_size;
	const char *benchmark, *identity; /* no identity: it does not build */
} MeasuredBuild;

/* The newest of each benchmark. */
MeasuredBuild *store_builds_at(Store *store, Arena *arena, int64_t point,
			       const MeasuredFilter *filter, size_t *count);

typedef struct {
	int64_t run, ran_at;
	const char *benchmark, *board, *event, *function, *object;
	double samples, share,
		seconds; /* a pass; the seconds are the function's share of the run's */
	double work;     /* a pass; NaN if none was given */
} MeasuredCount;
RECORD_DECLARE(MeasuredCount);

/* A MeasuredCount for each function of each run that store_runs_at() gives. They can be many. */
Query *store_counts_at(Store *store, int64_t point, const MeasuredFilter *filter);
