/* The life of a worker process, and the files through which it answers. */
#pragma once

#include "scheduler/work.h"

#include <sys/types.h>

/* STATE/work/ID.SUFFIX: "lock", which holds its pid; "log"; and, once it is done, "result". */
char *spawn_path(const char *state, int64_t attempt, const char *suffix);

/* Forks a process that holds the attempt's lock and may outlive this one. 0 with an error. */
pid_t spawn_worker(int64_t attempt, const WorkKind *kind, const Work *work, GError **error);

/* The worker that another engine started for an attempt, or 0. */
pid_t spawn_find(const char *state, int64_t attempt);

/* What its work gave: a result or an error. */
json_t *spawn_read_result(const char *path, GError **error);
