/* Times a benchmark's build with two toolchains, back to back and alone on this machine. */
#pragma once

#include "board/board.h"
#include "job/job.h"

/* The builder that it takes, whose path installed files may mention; and its name as a board. */
enum { TIMER_SLOT = 0 };
#define TIMER_BOARD "(builder)"

typedef struct {
	const char *toolchain;    /* the identity of its payload: see build/toolchain.h */
	const char *commit;       /* for $BISECT_COMMIT */
	double first_cpu_seconds; /* of the build when it was new; 0 if not known */
	RunResult *result;
} TimedSide;

typedef struct {
	const Job *job;
	const JobBenchmark *benchmark;
	const char *state;
	unsigned dither;    /* as in RunRequest */
	TimedSide sides[2]; /* in the order of running */
} TimedPair;

/*
 * Blocks until no other build and no pair on the local board runs. Where sampling is forbidden the
 * profiles are empty. A build that turns out to skip its work, or to use code of some other commit,
 * is ERROR_PAYLOAD; other errors are as for board_run().
 */
bool build_time_pair(const TimedPair *pair, GError **error);
