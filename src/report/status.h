/* What `bisect status` prints. */
#pragma once

#include "sys/json.h"

/* `status` is from status_gather(); `now` is Unix time. */
char *status_to_text(const json_t *status, double now, bool color);

/* "3 builds, 24 runs, about 2 min left", from an entry of "hunts". */
char *status_describe_effort(const json_t *hunt);

/* What such a hunt waits for, or NULL if it is being worked on. */
const char *status_describe_pause(const json_t *hunt);

/* "hunting" or "up to date", from an entry of "jobs" that has no problem. */
const char *status_describe_job(const json_t *job);
