/* What is stored about a commit, for those who read it back. */
#pragma once

#include "search/search.h"
#include "store/value.h"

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

typedef struct {
	int64_t id;
	int64_t pair; /* 0 if it was imported */
	unsigned repeat;
	const char *benchmark, *board, *event;
} ComparedRun;

/* The runs with counts of a point, and of equal payloads at other points, newest first. */
ComparedRun *store_compared_runs(Store *store, Arena *arena, int64_t point,
				 const MeasuredFilter *filter, size_t *count);

/* Summed over the run's repeats. */
typedef struct {
	const char *name, *object;
	double samples, weight;
} ComparedCount;

ComparedCount *store_compared_counts(Store *store, Arena *arena, int64_t run, size_t *count);
