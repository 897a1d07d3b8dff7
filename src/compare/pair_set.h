/* All pairs of runs that compare the same two payloads. Side 0 is the older. */
#pragma once

#include "compare/payload.h"
#include "compare/thresholds.h"
#include "stats/panel.h"

/* One pair in which both sides ran. Costs are samples a run, or bytes. */
typedef struct {
	int64_t id;
	size_t board;
	bool earlier;
	SearchPurpose purpose; /* SEARCH_DETECT for one of an earlier hunt */
	double repeat;
	float *costs[2]; /* by Name */
	size_t n_names;
	double totals[2];
	double *values; /* of scalar s at [2 * s + side]; 0 where the run gave none */
	size_t n_scalars;
	bool has_work;
	double work_change;    /* the log of its ratio */
	SumsOfSquares squares; /* what it says of the noise */
	Variances noise;       /* what is believed of its board, for the difference of two runs */
} Pair;

/* One pair in which a side did not run. */
typedef struct {
	int64_t id;
	bool confirms;
	SearchOutcome outcomes[2];
} FailedPair;

/* The functions that moved together, and so show how fast the board was. */
typedef struct {
	double *weights;                        /* by Name; 0 for those left out */
	double *sums;                           /* by pair: the weighted sum of log ratios */
	double *ratios;                         /* by Name: the mean log ratio */
	double weight, square_weight, counting; /* sums of w, w * w and w * w * counting variance */
	double sum, log_odds; /* sums of w * ratio, and of the log odds of a change */
	size_t count;
} Reference;

typedef struct {
	Payload *sides[2];
	Thresholds thresholds;
	bool no_floor;    /* cold functions have ratios of their own: see effect_read() */
	bool exact;       /* sizes, in one pair, and not runs */
	bool values_only; /* as in ObservedPair */
	Pair *pairs;
	size_t n_pairs;
	FailedPair *failures;
	size_t n_failures;

	size_t n_names;
	double *means[2], totals[2];
	double repeats; /* of all pairs together */
	Reference reference;

	bool tested;        /* a strict test has begun */
	bool proven;        /* a test has shown side 1 to be worse, */
	size_t proven_from; /* on the pairs from this one on */
} PairSet;

PairSet *pair_set_new(Payload *before, Payload *after, Thresholds thresholds);
void pair_set_free(PairSet *set);

/* `noise` is a first guess at the board's; the caller then sets each pair's. The payloads have had
 * the two runs. */
void pair_set_add_pair(PairSet *set, const ObservedPair *observed, size_t board, Variances noise);

/* The same from costs by Name, which are copied. */
void pair_set_add_costs(PairSet *set, Pair pair, const double *const costs[2], Variances noise);
void pair_set_add_sizes(PairSet *set);

/* How many pairs were made, with those that failed. `set` may be NULL. */
static inline size_t pair_set_tries(const PairSet *set)
{
	return set ? set->n_pairs + set->n_failures : 0;
}

static inline double pair_cost(const Pair *pair, int side, Name name)
{
	if (name_is_scalar(name))
		return (name & ~SCALAR_BIT) < pair->n_scalars
			       ? pair->values[2 * (name & ~SCALAR_BIT) + side]
			       : 0;
	return name < pair->n_names ? pair->costs[side][name] : 0;
}

static inline double pair_set_mean(const PairSet *set, int side, Name name)
{
	return name < set->n_names ? set->means[side][name] : 0;
}

static inline double pair_set_weight(const PairSet *set, Name name)
{
	return name < set->n_names ? set->reference.weights[name] : 0;
}

double pair_log_ratio(const Pair *pair, Name name);

/* The variance that counting alone gives a function's log ratio in one pair. */
double pair_set_counting(const PairSet *set, Name name);

/* Whether a function has enough samples on both sides to tell of the board. */
bool pair_set_shows_noise(const PairSet *set, Name name);
bool pair_set_is_hot(const PairSet *set, Name name);

/* The hot functions, then the scalars that both sides give. It ends with NO_NAME; free it. */
Name *pair_set_judged(const PairSet *set);

/* The odds of a function's cost having changed, from its code alone. */
double pair_set_odds(const PairSet *set, Name name);
