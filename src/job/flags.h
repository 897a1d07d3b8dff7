/* Which builds of a job take the flags of an experiment. */
#pragma once

#include "job/job.h"

/* Whether its command, variables or sources mention the variable. It reads those sources. */
bool job_build_mentions(const Job *job, const JobBuild *build, const char *variable);

/* $BISECT_CFLAGS or $BISECT_LDFLAGS. */
bool job_build_takes_flags(const Job *job, const JobBuild *build);

/* The benchmark's own build, or any component's. */
bool job_allows_experiments(const Job *job, const JobBenchmark *benchmark);
