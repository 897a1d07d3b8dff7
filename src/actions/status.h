/* All that `bisect status` shows. docs/service.md has the fields. */
#pragma once

#include "store/status.h"

/* Call it in a transaction, so that its parts agree. */
Status *status_gather(Store *store, Arena *arena, const char *state);

/* "3 builds, 24 runs, at least 2 min left". */
char *status_describe_effort(const StatusHunt *hunt);

/* What an unfinished hunt waits for, or NULL if it is being worked on. */
const char *status_describe_pause(const StatusHunt *hunt);

/* "hunting" or "up to date", for a job that has no problem. */
const char *status_describe_job(const StatusJob *job);

/* How long it has run, and for a build how long those before it took. */
char *status_describe_time(const StatusWork *work, double now);
