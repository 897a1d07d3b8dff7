/* The health and the noise of boards. */
#pragma once

#include "stats/noise.h"
#include "store/db.h"

typedef enum { BOARD_UP, BOARD_RETRYING, BOARD_SET_ASIDE } BoardState;

typedef struct {
	BoardState state;
	unsigned faults;
	double failing_since, retry_at;
	bool needs_repair, has_worked;
} BoardHealth;

/* A board that was never used is up. */
BoardHealth store_board_health(Store *store, const char *name);
char *store_board_problem(Store *store, const char *name);

/* With a NULL `problem`, the last one stays. */
void store_board_set_health(Store *store, const char *name, const BoardHealth *health,
			    const char *problem);
void store_board_worked(Store *store, int64_t board);

Noise store_board_noise(Store *store, int64_t board);
void store_board_set_noise(Store *store, int64_t board, Noise noise);
