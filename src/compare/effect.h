/* The one estimator: how much a group of functions changed, as the log of a ratio. */
#pragma once

#include "compare/group.h"
#include "stats/evidence.h"

/* As a log. It keeps intervals finite. */
#define WIDEST_MARGIN 10.0

typedef enum {
	EFFECT_PLAIN,  /* the best guess at the change */
	EFFECT_RAW,    /* with no allowance for the board's speed */
	EFFECT_OTHERS, /* the change of its control */
} EffectMode;

typedef enum {
	PAIRS_ALL,
	PAIRS_FRESH,  /* made to confirm or to size, from number `from` on */
	PAIRS_SIZING, /* made after the conviction */
} PairChoice;

/* Two payloads, and those of their pairs that a question is judged on. */
typedef struct {
	const PairSet *set;
	PairChoice pairs;
	size_t from;
} Comparison;

#define ALL_PAIRS(of) ((Comparison){.set = (of)})

bool comparison_includes(Comparison comparison, size_t pair);

/* How much pairs scattered, in units of what the noise model expected: `dof` if it is right. */
typedef struct {
	double squares, dof;
} Scatter;

typedef struct {
	double mean, count;
	double variance; /* of the mean, by the noise model; infinite without pairs */
	Scatter scatter;
	double lent; /* the degrees of freedom that the noise model is worth */
	double bias; /* the variance of an error that more pairs do not reduce */
	bool steady; /* the board is exact */
} Effect;

/* Costs far below the hot share all read alike, so that a function that appears has a ratio. */
Effect effect_read(Comparison comparison, const Group *group, EffectMode mode);

/* Corrects the model's variance by the effect's scatter and by that seen `elsewhere`. */
Estimate effect_estimate(Effect effect, Scatter elsewhere);

/* Both of the above, with no scatter from elsewhere. */
Estimate comparison_estimate(Comparison comparison, const Group *group, EffectMode mode);

/* The best guess from all of a set's pairs: at how much costlier the group got, and cheaper. */
Estimate group_change(const PairSet *set, const Group *group);
Estimate group_saving(const PairSet *set, const Group *group);
