/* The life of a worker process, and the files through which it answers. */
#pragma once

#include "scheduler/work.h"

#include <sys/types.h>

/*
 * Forks a process that holds the attempt's lock and may outlive this one. It does not inherit the
 * variables that `withheld`, which may be NULL, names. 0 with an error.
 */
pid_t spawn_worker(int64_t attempt, const WorkKind *kind, Work work, const GPtrArray *withheld,
		   GError **error);

/* The worker that another engine started for an attempt, or 0. */
pid_t spawn_find(const char *state, int64_t attempt);

/* What its work gave: a result or an error. */
json_t *spawn_read_result(const char *path, GError **error);
