/* The values of runs beside their samples: elapsed time, memory and scores. */
#pragma once

#include "board/board.h"
#include "job/job.h"
#include "store/pair.h"
#include "store/run.h"

/* Adds them to the summary of a run that went well. */
void values_summarize(const RunResult *result, unsigned repeat, Arena *arena, RunSummary *run);

/* Whether other work on the board would spoil what is judged of the benchmark. */
bool values_need_quiet(const Job *job, const JobBenchmark *benchmark);

/* True where threads ran side by side and most of the time was stolen: their waiting is a guess. */
bool values_are_crowded(const RunSummary *run);

/* Leaves in a pair only what the job judges, with its thresholds divided by `finer`. */
void values_choose(const Job *job, const JobBenchmark *benchmark, double finer, StoredPair *pair);

/* That at which the job judges a finding: of a function, of the whole, or of one of the values. */
double values_threshold(const Job *job, const char *benchmark, const char *function,
			const char *metric, const char *score);
