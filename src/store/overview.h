/* How a benchmark differs between the two ends of a try or a comparison. */
#pragma once

#include "search/search.h"
#include "store/value.h"

typedef struct {
	Quantity quantity; /* here also of samples and code size */
	double before, after;
	SearchChange change;
} OverviewMetric;

typedef struct {
	const char *name;
	double before, after; /* 0 where a side lacks it */
	SearchChange change;
	SearchCode code;
} OverviewFunction;

/* It is empty where the two payloads are equal. */
typedef struct {
	OverviewMetric *metrics;
	OverviewFunction *hot;     /* in the benchmark's metric; the largest difference first */
	OverviewFunction *changed; /* in their code, with their sizes; those that ran most first */
	size_t metric_count, hot_count, changed_count;
	unsigned changed_in_all; /* the list may be cut */
} Overview;

void store_overview_add(Store *store, int64_t hunt, int64_t benchmark, const Overview *overview);

/* NULL if there is none. */
Overview *store_overview(Store *store, Arena *arena, int64_t hunt, const char *benchmark);

typedef struct {
	Quantity quantity;
	double before, after;
} ValuePair;

/* The values of a hunt's pairs of two payloads, judged or not. Those of one quantity are adjacent.
 */
ValuePair *store_value_pairs(Store *store, Arena *arena, int64_t hunt, int64_t benchmark,
			     int64_t before, int64_t after, size_t *count);
