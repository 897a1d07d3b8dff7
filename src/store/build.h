/* Benchmarks built at points, and how far a failure is to be believed. */
#pragma once

#include "store/db.h"

typedef enum { BUILD_OK, BUILD_FAILED, BUILD_TIMED_OUT } BuildOutcome;

typedef struct {
	int64_t id, point, benchmark;
	int64_t payload; /* 0 if it did not build */
	const char *recipe;
	double built_at; /* in whole seconds */
	/* From here on it is what a worker tells. Paths are relative to the state folder. */
	BuildOutcome outcome;
	const char *identity, *reason, *log, *artifacts;
	const char *const *component_logs;
	uint64_t code_size;
	double seconds, own_seconds, own_cpu_seconds;
	bool is_clean;
	const char *warning; /* for the hunt; not stored */
} BuildRow;
RECORD_DECLARE(BuildRow);

/* Its id is 0 if there is no such build. */
BuildRow store_build(Store *store, Arena *arena, int64_t id);

/* Adds its payload too, and gives its id. */
int64_t store_build_add(Store *store, const BuildRow *build);

/* The newest build by this recipe that is not void, or 0. */
int64_t store_build_find(Store *store, int64_t point, int64_t benchmark, const char *recipe);

/* The most processor time that a build by this recipe has taken at a point; 0 if not known. */
double store_build_most_cpu(Store *store, int64_t point, int64_t benchmark, const char *recipe);

/* The one that a hunt saw, or 0. */
int64_t store_build_observed(Store *store, int64_t hunt, int64_t point, int64_t benchmark);

/* Whether the hunt has observed a build of that payload. */
bool store_build_is_known(Store *store, int64_t hunt, int64_t payload);

/*
 * How often a build's point has failed, for its benchmark and recipe, since it last built. Only
 * builds with an id above `after` count.
 */
unsigned store_build_failures(Store *store, int64_t build, int64_t after);

int64_t store_newest_build(Store *store);

/* Deletes a hunt's observations of the builds that failed at a point. */
void store_forget_failures(Store *store, int64_t hunt, int64_t point);

typedef struct {
	int64_t id, point;
	bool is_ok, timed_out;
	const char *reason; /* why the hunt asked for it */
} SeenBuild;

/* All that a hunt has observed, in order. */
SeenBuild *store_builds_seen(Store *store, Arena *arena, int64_t hunt, size_t *count);
