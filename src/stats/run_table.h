/* Turns tables of runs into panels of logs. */
#pragma once

#include "stats/noise.h"
#include "stats/panel.h"

/* Derived: log(count + 1/2) is unbiased to second order for Poisson counts, and zero has one. */
#define HALF_SAMPLE 0.5
/* Chosen: under this, the log of a count is too far from normal to learn from. */
#define FEWEST_SAMPLES 10.0
/* Chosen: functions with a smaller share of a run are not asked how fast the board was. */
#define REFERENCE_SHARE 0.003

/* The weight of an average sample; 1 where there are no weights. */
double runs_unit(const RunTable *table);

/* A function's cost in one run, and its mean over all runs, in samples of weight `unit`. */
double runs_cost(const RunTable *table, double unit, size_t run, size_t function);
double runs_mean(const RunTable *table, double unit, size_t function);

/* What the runs say of the noise. */
SumsOfSquares runs_squares(const RunTable *table);

/* What a board's known noise says of the difference of two runs. */
SumsOfSquares noise_squares(Noise noise);
