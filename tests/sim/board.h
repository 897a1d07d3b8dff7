/* A simulated board, which breaks the noise model's assumptions on purpose. */
#pragma once

#include "sim/history.h"

/* Standard deviations and sizes are fractions of a cost. */
typedef struct {
	const char *name;
	double common,
		own;  /* both with heavy tails; `own` differs between functions up to 4 times */
	double drift; /* of each function, and twice that of the whole, over about ten runs */
	double burst_rate, burst_size; /* a burst lasts two runs on average, and hits unevenly */
	double cold_start;             /* what the first run of a pair pays */
	double shift;    /* at some run, one function gets this much slower for good */
	bool exact;      /* a payload always gives the same counts */
	double aliasing; /* but for this part of counting's variance, which the period causes */
} BoardModel;

enum { N_BOARD_MODELS = 4 };
extern const BoardModel BOARD_MODELS[N_BOARD_MODELS];

typedef struct {
	const BoardModel *model;
	Random random;
	double speed, own_scale[MAX_FUNCTIONS];
	double drift[MAX_FUNCTIONS], common_drift;
	bool in_burst;
	unsigned runs, shift_run;
	int shift_function;
} SimBoard;

SimBoard sim_board_new(const BoardModel *model, Random *random);

/* Adds one run's samples to `samples`. */
SearchOutcome sim_board_run(SimBoard *board, const Program *program, bool first, double *samples);
