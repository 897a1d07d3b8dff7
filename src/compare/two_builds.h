/* A comparison of two builds outside any search, of which one known cost is asked. */
#pragma once

#include "compare/observation.h"
#include "compare/thresholds.h"
#include "stats/evidence.h"
#include "stats/noise.h"

typedef struct TwoBuilds TwoBuilds;

/* A function with its group, one of the runs' values, or with neither the whole. */
typedef struct {
	const char *function;
	const char *const *group; /* ends with NULL */
	const Metric *metric;     /* of a value; else NULL */
	const char *score;
} NamedCost;

typedef struct {
	bool is_seen;    /* some side has that cost */
	Estimate change; /* the log of the second side's over the first's */
	double raw;      /* its mean with no allowance for the board's speed */
} CostChange;

TwoBuilds *two_builds_new(const ObservedBuild sides[2], Thresholds thresholds);
void two_builds_free(TwoBuilds *two);

/* `noise` is what is known of the pair's board. */
void two_builds_add_pair(TwoBuilds *two, const ObservedPair *pair, Noise noise);

/* In place of pairs, where the cost is the size of the code. */
void two_builds_add_sizes(TwoBuilds *two);

CostChange two_builds_read(const TwoBuilds *two, const NamedCost *cost);

/* In how many pairs that side did not run well. */
unsigned two_builds_failures(const TwoBuilds *two, int side);
