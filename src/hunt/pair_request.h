/* What a worker is told of a pair that it is to run. */
#pragma once

#include "search/search.h"

typedef struct {
	int64_t point, payload;
	const char *identity;
	/* Of a timed build, as in TimedSide. */
	const char *commit;
	double first_cpu_seconds;
} PairSide;

typedef struct {
	const char *board, *benchmark, *reason;
	PairSide a, b;
	SearchPurpose purpose;
	bool b_first;
	unsigned repeat, dither;
} PairRequest;
