/* How the pairs of a timed build (see job/timed.h) differ from those that run on a board. */
#pragma once

#include "board/board.h"
#include "hunt/hunt.h"
#include "hunt/pair_request.h"
#include "store/run.h"

/* The resource that such a pair takes; NULL while that is busy. */
char *timed_build_resource(Engine *engine, const Hunt *hunt);

void timed_build_complete(Engine *engine, const Hunt *hunt, PairRequest *request);

bool timed_build_run(const Work *work, RunResult *a, RunResult *b, GError **error);

/* Of the run's values only the elapsed time stays, as build time. */
void timed_build_summarize(Arena *arena, RunSummary *run);
