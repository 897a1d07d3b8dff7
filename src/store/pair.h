/* Pairs of runs, as they are stored and as the search reads them. */
#pragma once

#include "search/search.h"
#include "store/db.h"

typedef struct {
	int64_t hunt, run_a, run_b;
	bool b_first;
	SearchPurpose purpose;
	const char *recipe;
	double seconds;
} NewPair;

int64_t store_pair_add(Store *store, const NewPair *pair);

typedef struct {
	ObservedPair pair; /* all but its benchmark's number, `earlier` and thresholds */
	int64_t benchmark;
	double seconds;
	bool is_fixed_in_time; /* either run is */
	GStringChunk *names;
} StoredPair;

StoredPair *store_pair_load(Store *store, int64_t id);
void stored_pair_free(StoredPair *pair);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredPair, stored_pair_free)

/*
 * The ids of recent pairs of other hunts that are new to this one and compare two payloads that it
 * has built, on one of the `boards` (an array of names).
 */
GArray *store_pairs_to_share(Store *store, int64_t hunt, int64_t benchmark, const char *recipe,
			     const json_t *boards);

/* How the newest failed run of a benchmark at a point ended, if the hunt saw one. */
char *store_pair_failure(Store *store, int64_t hunt, int64_t point, int64_t benchmark);

/* Whether the hunt saw the benchmark run well at a point, and never fail there. */
bool store_pair_ran_well(Store *store, int64_t hunt, int64_t point, int64_t benchmark);
