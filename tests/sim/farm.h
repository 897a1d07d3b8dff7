/* Drives a search through a history as the engine would, on simulated builders and boards. */
#pragma once

#include "sim/board.h"

enum { MAX_WORKERS = 8 };

typedef struct {
	const History *history;
	SearchSettings settings;
	SimBoard boards[MAX_WORKERS];
	unsigned n_boards, n_builders;
	double loss_rate; /* of steps that never get an answer */
	Random random;

	/* Set by farm_hunt(). */
	Search *search;
	unsigned time; /* a pair takes 1 and a build 2 */
	unsigned guesses;
	int64_t pairs;
} Farm;

/* Default settings, one builder and one board. */
Farm farm_new(const History *history, const BoardModel *model, Random *random);

/* Makes the search, unless there is one, and runs it to its end. Aborts if it stalls. */
SearchProgress farm_hunt(Farm *farm);

/* The parts of that, for tests that choose the steps themselves. */
void farm_start(Farm *farm);
void farm_build(Farm *farm, int64_t point, size_t benchmark);
void farm_measure(Farm *farm, const SearchStep *step, unsigned board, bool earlier);
