/* Benchmarks built at points. */
#pragma once

#include "store/db.h"

typedef struct {
	int64_t id, point, benchmark;
	int64_t payload; /* 0 if it did not build */
	bool timed_out;
	uint64_t code_size;
	double seconds;
	char *identity, *reason, *log, *artifacts;
} BuildRow;

void build_row_clear(BuildRow *build);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BuildRow, build_row_clear)

/* Its id is 0 if there is no such build. */
BuildRow store_build(Store *store, int64_t id);

/* `build` has the table's other columns, and for a payload "identity" and "code_size". */
int64_t store_build_add(Store *store, int64_t point, int64_t benchmark, const json_t *build);

/* The newest build by this recipe, or 0. */
int64_t store_build_find(Store *store, int64_t point, int64_t benchmark, const char *recipe);

/* The one that a hunt saw, or 0. */
int64_t store_build_observed(Store *store, int64_t hunt, int64_t point, int64_t benchmark);
