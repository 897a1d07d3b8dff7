/* All pairs of runs that compare the same two payloads. Side 0 is the older. */
#pragma once

#include "search/payload.h"
#include "stats/panel.h"

/* One pair in which both sides ran. Costs are samples a run, or bytes. */
typedef struct {
	int64_t id;
	size_t board;
	bool earlier, confirms;
	double repeat;
	float *costs[2]; /* by Name */
	size_t n_names;
	double totals[2];
	Tally tally;     /* what it says of the noise */
	Variances noise; /* what is believed of its board, for the difference of two runs */
} Row;

/* One pair in which a side did not run. */
typedef struct {
	int64_t id;
	bool confirms, failed[2];
} Mishap;

/* The functions that moved together, and so show how fast the board was. */
typedef struct {
	double *weights;                        /* by Name; 0 for those left out */
	double *sums;                           /* by row: the weighted sum of log ratios */
	double weight, square_weight, counting; /* sums of w, w * w and w * w * counting variance */
} Reference;

typedef struct {
	Payload *sides[2];
	bool exact; /* sizes, in one row, and not runs */
	Row *rows;
	size_t n_rows;
	Mishap *mishaps;
	size_t n_mishaps;

	size_t n_names;
	double *means[2], totals[2];
	double repeats; /* of all rows together */
	Reference reference;

	bool proven;        /* a trial has shown side 1 to be worse, */
	size_t proven_from; /* on the rows from this one on */
} Duel;

Duel *duel_new(Payload *before, Payload *after);
void duel_free(Duel *duel);

/* `own` is a first guess at the board's Variances.own. The caller then sets each row's noise. */
void duel_add_pair(Duel *duel, const SearchPair *pair, size_t board, double own, Names *names);
void duel_add_sizes(Duel *duel, const Names *names);

static inline double row_cost(const Row *row, int side, Name name)
{
	return name < row->n_names ? row->costs[side][name] : 0;
}

static inline double duel_mean(const Duel *duel, int side, Name name)
{
	return name < duel->n_names ? duel->means[side][name] : 0;
}

static inline double duel_weight(const Duel *duel, Name name)
{
	return name < duel->n_names ? duel->reference.weights[name] : 0;
}

double row_log_ratio(const Row *row, Name name);

/* The variance that counting alone gives a function's log ratio in one pair. */
double duel_counting(const Duel *duel, Name name);
bool duel_is_hot(const Duel *duel, Name name, double hot_share);
