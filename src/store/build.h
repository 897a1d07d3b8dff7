/* Benchmarks built at points. */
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
