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

/* Finds or makes it. The first value that it is given sets how it is judged. */
Name scalars_add(Scalars *scalars, const ObservedValue *value);
void scalars_deinit(Scalars *scalars);
