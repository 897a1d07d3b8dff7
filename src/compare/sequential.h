/* When a comparison has had enough pairs, and what it then says. */
#pragma once

#include "compare/effect.h"

/* The log of the slowdown that must not be missed, where those under `cut` do not matter. */
double comparison_target(double cut);

/* Screening, which steers and blames nobody. */
typedef enum { SIGN_UNSURE, SIGN_CLEAR, SIGN_WORSE } Sign;

Sign comparison_sign(Estimate change, double cut);

/* How many pairs in all it would take to clear a group that has not changed. */
double comparison_pairs_to_clear(Estimate change, double cut);

/* The strict test of whether a function, or with NO_NAME the whole, got worse. */
typedef struct {
	Comparison comparison;
	Name name;
	double level;      /* the e-value to reach */
	double cut;        /* under this, or under the threshold, it may be cleared */
	unsigned patience; /* pairs that an estimate near the threshold is given to settle */
	Scatter elsewhere;
} Test;

typedef enum { RULING_OPEN, RULING_YES, RULING_NO, RULING_CANNOT_TELL } Ruling;

typedef struct {
	Ruling ruling;
	const char *reason; /* unless it is RULING_YES */
	Group group;        /* the function, with those that passed it cost */
	Estimate change;
	unsigned pairs_to_go; /* a guess, while it is open */
} TestResult;

extern const char COST_ONLY_MOVED[];

TestResult comparison_test(const Test *test);

/* Sizing, on pairs that had no part in a verdict. Half the 95% interval, as a log: Student's. */
double size_margin(Estimate size);

/* How many more pairs would make that interval narrow enough. */
double comparison_pairs_to_size(Estimate size);
