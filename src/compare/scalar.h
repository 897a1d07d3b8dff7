/* The numbers that a run gives one of, such as its elapsed time. Each has a Name, as functions do.
 */
#pragma once

#include "compare/names.h"
#include "compare/observation.h"

typedef struct {
	const Metric *metric;
	const char *score;
	double threshold; /* as a log; 0 until a value has been seen */
	bool higher_is_better;
	double sampled_part; /* of a duration */
	double variance;     /* of one pair's log ratio */
} Scalar;

typedef struct {
	Scalar *all;
	Names keys;
} Scalars;

enum { SCALAR_BIT = 1 << 30 };

static inline bool name_is_scalar(Name name)
{
	return name != NO_NAME && (name & SCALAR_BIT);
}

static inline Scalar *scalars_at(const Scalars *scalars, Name name)
{
	return &scalars->all[name & ~SCALAR_BIT];
}

/* Chosen: before any pair, its deviation is taken to be half its threshold. */
static inline double scalar_first_variance(const Scalar *scalar)
{
	return scalar->threshold * scalar->threshold / 4;
}

/* Finds or makes it. The first value that it is given sets how it is judged. */
Name scalars_add(Scalars *scalars, const ObservedValue *value);

/* NO_NAME if no run has given it. */
Name scalars_find(const Scalars *scalars, const Metric *metric, const char *score);
void scalars_deinit(Scalars *scalars);
