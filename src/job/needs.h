/* Which components a build rests on. */
#pragma once

#include "job/job.h"

/*
 * A flag for each component: whether the one at `user` needs it, directly or through another.
 * A `user` equal to the number of components stands for a benchmark, which needs them all.
 */
bool *job_needed(const Job *job, size_t user);

/* A text that covers the recipes of all that `user` needs. */
char *job_needed_recipes(const Job *job, size_t user);
