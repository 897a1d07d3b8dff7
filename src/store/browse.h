/* Look-ups for the dashboard. They add nothing, and give 0 or NULL for what is not there. */
#pragma once

#include "store/catalog.h"
#include "store/hunt.h"

bool store_has_function(Store *store, int64_t benchmark, const char *name);
bool store_has_board(Store *store, const char *name);
bool store_has_point(Store *store, int64_t job, int64_t point);

typedef struct {
	int64_t id;
	const char *name;
} NamedRow;

/* Both are in the order of their names. */
NamedRow *store_list_jobs(Store *store, Arena *arena, size_t *count);
NamedRow *store_list_benchmarks(Store *store, Arena *arena, int64_t job, size_t *count);

typedef struct {
	int64_t id;
	const char *kind, *good, *bad;
	const char *subject;      /* of `bad` */
	OptionalInt pull_request; /* that it tries */
	HuntState state;
	OptionalInt builds, runs, findings, culprits, started_at, ended_at;
} ListedHunt;
RECORD_DECLARE(ListedHunt);

/* A job's newest: its tries and comparisons, or the others. Experiments belong to findings. */
ListedHunt *store_list_hunts(Store *store, Arena *arena, int64_t job, bool tries, unsigned limit,
			     size_t *count);

typedef struct {
	OptionalInt last_hunt_at;
	OptionalInt open_culprits; /* the commits with a real finding whose triage is open */
} JobSummary;
RECORD_DECLARE(JobSummary);

JobSummary store_job_summary(Store *store, Arena *arena, const char *job);

/* Of all jobs together, each commit once. */
int64_t store_total_open_culprits(Store *store);

/* Of the newest build that failed at that commit; or NULL. `benchmark` may be NULL. */
const char *store_failure_log(Store *store, Arena *arena, const char *job, const char *benchmark,
			      const char *commit);

/* Ever stored. */
int64_t store_total_runs(Store *store);
int64_t store_total_builds(Store *store);

typedef struct {
	int64_t benchmark, bad_point;
	const char *good, *bad; /* the commits of its two points */
} FindingPlace;

FindingPlace *store_finding_place(Store *store, Arena *arena, int64_t finding);

typedef struct {
	const char *commit, *subject, *author;
	int64_t committed_at;
	const char *status; /* of a finding of which it is first bad */
} CommitRow;
RECORD_DECLARE(CommitRow);

/* Those whose id starts so. */
CommitRow *store_find_commits(Store *store, Arena *arena, const char *start, unsigned limit,
			      size_t *count);

/* Newest first, for words of a subject and an author, among the last `depth` points. */
CommitRow *store_search_commits(Store *store, Arena *arena, const char *text, unsigned depth,
				unsigned limit, size_t *count);

typedef struct {
	const char *function, *object, *benchmark, *job;
} FunctionMatch;
RECORD_DECLARE(FunctionMatch);

/* The same without a function. */
typedef FunctionMatch BenchmarkMatch;
RECORD_DECLARE(BenchmarkMatch);

/* Names that hold the words (store/match.h), the closest first. */
FunctionMatch *store_search_functions(Store *store, Arena *arena, const char *text, unsigned limit,
				      size_t *count);
BenchmarkMatch *store_search_benchmarks(Store *store, Arena *arena, const char *text,
					unsigned limit, size_t *count);
