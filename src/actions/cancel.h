/* Takes work back from the daemon, or from a command that waits for it. */
#pragma once

#include "store/db.h"

/*
 * Each name is a hunt's number or a job's name. Gives the array of the hunts' ids. If a name stands
 * for nothing unfinished, none is cancelled.
 */
json_t *hunts_cancel(Store *store, const char *state, const char *const *names, GError **error);

/* Forgets what these jobs have left unjudged, in one benchmark or (NULL) all. -1 on an error. */
int64_t unjudged_drop(Store *store, const char *const *jobs, const char *benchmark, GError **error);
