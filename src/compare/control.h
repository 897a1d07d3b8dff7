/* The functions that a group is measured against: a control variate for the board's speed. */
#pragma once

#include "compare/group.h"

/* The variance of a log ratio in one pair is (counting + own * Variances.own) / repeat. */
typedef struct {
	double counting, own;
} Loadings;

/* The reference without the group. All is 0 where that leaves nothing. */
typedef struct {
	double weight;
	Loadings loadings;
	double shift; /* its mean log ratio over all pairs */
	double noise; /* the part of a shift to put down to the board, if none of it is real */
	double real;  /* the chance that its own cost changed */
} Control;

Control control_for(const PairSet *set, const Group *group);

/* Its log ratio in one pair. */
double control_shift(const Control *control, const PairSet *set, const Group *group, size_t pair);

/* The part of a shift to take off the group's log ratio. */
static inline double control_taken(const Control *control)
{
	return (1 - control->real) * control->noise;
}

static inline double loadings_variance(Loadings loadings, Variances noise)
{
	return (1 - noise.steadiness) * loadings.counting + loadings.own * noise.own;
}
