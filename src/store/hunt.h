/* Hunts and their states. sql/002-hunts.sql explains each. */
#pragma once

#include "search/search.h"
#include "store/db.h"

typedef enum {
	HUNT_RUNNING,
	HUNT_BLOCKED,
	HUNT_CONCLUDED,
	HUNT_DONE,
	HUNT_FAILED,
	HUNT_CANCELLED,
} HuntState;

typedef struct {
	int64_t id, job, config;
	const char *kind; /* static: a name in hunt_kind, which has what it takes part in */
	HuntState state;
	int64_t good, bad;
	bool attached, fresh;
	double patience;
	unsigned faults;
	double retry_at;
	bool mails, is_requested; /* its kind's */
} HuntRow;

/* A function, a value or with neither the whole of a benchmark, said to have regressed. */
typedef struct {
	const char *benchmark, *function;
	const char *status; /* in place of "confirmed", where the points are no neighbours */
	const char *metric, *score; /* of a value; else NULL */
} HuntClaim;

typedef struct {
	int64_t board;
	double common, own, runs;
} HuntBoardNoise;

/* What the search started from, beyond the job. It is kept so that a replay does the same. */
typedef struct {
	const HuntClaim *claims;
	const HuntBoardNoise *boards;
	size_t claim_count, board_count;
	const json_t *hints; /* an array of points */
	double build_cost;   /* in runs; NaN until it is known */

	/* For its audits. Builds from `began_at` on count as made now. */
	double began_at;
	bool inputs_changed, builds_vary, audit_timed_out;
	unsigned audit_rounds; /* since builds were seen to vary */
	int64_t older_builds;  /* the last of those that were made before it began */
	bool doubts_failures;  /* it reuses no build that failed */
	unsigned orders;       /* of its components' commits, tried where some did not build */
} HuntSettings;

typedef struct {
	int64_t id;
	const char *name;
} HuntBenchmark;

/* Its id is 0 if there is no such hunt. */
HuntRow store_hunt(Store *store, int64_t id);

/* The HuntRows in a state, the most urgent first. */
GArray *store_hunts(Store *store, HuntState state);

/* The ids of a job's running and blocked hunts. */
GArray *store_open_hunts(Store *store, int64_t job);

/* Adds a running hunt without a line. */
int64_t store_hunt_add(Store *store, const HuntRow *hunt, const char *const *benchmarks);

/* The newest hunt like this one that is unfinished or, unless it is fresh, done. Else 0. */
int64_t store_hunt_find(Store *store, const HuntRow *hunt, const char *const *benchmarks,
			const HuntSettings *settings);

/* Lets a hunt that was asked for again go on at once, if it is unfinished. */
void store_hunt_resume(Store *store, const HuntRow *asked);

/* The only way in which a hunt's state changes. False if its present state does not lead there. */
bool store_hunt_enter(Store *store, int64_t hunt, HuntState state, const char *problem);

bool store_hunt_mails_authors(Store *store, int64_t hunt);

void store_hunt_set_config(Store *store, int64_t hunt, int64_t config);

/* From now on it reuses nothing. */
void store_hunt_make_fresh(Store *store, int64_t hunt);

char *store_hunt_problem(Store *store, int64_t hunt);
void store_hunt_set_problem(Store *store, int64_t hunt, const char *problem);
void store_hunt_set_faults(Store *store, int64_t hunt, unsigned faults, double retry_at);
void store_hunt_set_progress(Store *store, int64_t hunt, const SearchProgress *progress,
			     double seconds_left);
void store_hunt_warn(Store *store, int64_t hunt, const char *text);

HuntSettings store_hunt_settings(Store *store, Arena *arena, int64_t hunt);
void store_hunt_set_settings(Store *store, int64_t hunt, const HuntSettings *settings);

/* In the search's order. */
const HuntBenchmark *store_hunt_benchmarks(Store *store, Arena *arena, int64_t hunt, size_t *count);
bool store_hunt_has_benchmarks(Store *store, int64_t hunt);

/* The hunt goes on without it, and can no longer be an all-clear. */
void store_hunt_drop_benchmark(Store *store, int64_t hunt, int64_t benchmark, const char *cause);

void store_hunt_summarize(Store *store, int64_t hunt, int64_t benchmark,
			  const SearchSummary *summary);

/* The ids of a hunt's points that other hunts have confirmed as culprits, as an array. */
json_t *store_hunt_known_culprits(Store *store, int64_t hunt);

bool store_hunt_is_confirming(Store *store, int64_t hunt);
