/* Hunts and their states. sql/002-hunts.sql explains each. */
#pragma once

#include "search/search.h"
#include "store/db.h"

typedef enum { HUNT_RANGE, HUNT_WATCH, HUNT_ANCHOR, HUNT_BACKFILL, HUNT_REPRODUCE } HuntKind;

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
	HuntKind kind;
	HuntState state;
	int64_t good, bad;
	bool attached, fresh;
	double patience;
	unsigned faults;
	double retry_at;
} HuntRow;

/* Its id is 0 if there is no such hunt. */
HuntRow store_hunt(Store *store, int64_t id);

/* The running HuntRows, the most urgent first. */
GArray *store_running_hunts(Store *store);

/* Adds a running hunt without a line. `benchmarks` is an array of names. */
int64_t store_hunt_add(Store *store, const HuntRow *hunt, const json_t *benchmarks);

/* The newest hunt like this one that is unfinished or, unless it is fresh, done. Else 0. */
int64_t store_hunt_find(Store *store, const HuntRow *hunt, const json_t *benchmarks,
			const json_t *claims);

/* Lets a hunt that was asked for again go on at once, if it is unfinished. */
void store_hunt_resume(Store *store, const HuntRow *asked);

/* Ends or blocks a hunt that is running or blocked, and tells whether it was. */
bool store_hunt_stop(Store *store, int64_t hunt, HuntState state, const char *problem);

char *store_hunt_problem(Store *store, int64_t hunt);
void store_hunt_set_problem(Store *store, int64_t hunt, const char *problem);
void store_hunt_set_faults(Store *store, int64_t hunt, unsigned faults, double retry_at);
void store_hunt_set_progress(Store *store, int64_t hunt, const SearchProgress *progress,
			     double seconds_left);
void store_hunt_warn(Store *store, int64_t hunt, const char *text);

/* {"claims": [[benchmark, function]], "hints": [point], "boards": [...], "build_cost": RUNS} */
json_t *store_hunt_settings(Store *store, int64_t hunt);
void store_hunt_set_setting(Store *store, int64_t hunt, const char *key, const json_t *value);

/* [{"id", "name"}], in the search's order. */
json_t *store_hunt_benchmarks(Store *store, int64_t hunt);
void store_hunt_drop_benchmark(Store *store, int64_t hunt, int64_t benchmark);
void store_hunt_summarize(Store *store, int64_t hunt, int64_t benchmark,
			  const SearchSummary *summary);

/* The ids of a hunt's points that other hunts have confirmed as culprits, as an array. */
json_t *store_hunt_known_culprits(Store *store, int64_t hunt);

bool store_hunt_is_confirming(Store *store, int64_t hunt);
