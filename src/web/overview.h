/* The state of the service, which the home page, a job's page and the metrics share. */
#pragma once

#include "web/page.h"

/* As status_gather(), with "last_hunt_at" and "open_culprits" for each job. */
json_t *overview_load(Store *store, const char *state);

/* Its entry in the list `key` whose `member` is `value`, or NULL. Takes over `value`. */
json_t *overview_find(const json_t *overview, const char *key, const char *member, json_t *value);

/* For an entry of "jobs": a badge, then what is wrong if anything is. */
void overview_write_job_state(Page *page, const json_t *job);

/* For an entry of "hunts": a bar, what it has spent and its estimate. */
void overview_write_progress(Page *page, const json_t *hunt);
