/* Which builds of a job take the flags of an experiment. */
#pragma once

#include "job/job.h"

/* Whether its command, variables or sources (which it reads) name $BISECT_CFLAGS or _LDFLAGS. */
bool job_build_takes_flags(const Job *job, const JobBuild *build);

/* The benchmark's own build, or any component's. */
bool job_allows_experiments(const Job *job, const JobBenchmark *benchmark);
