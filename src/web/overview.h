/* The state of the service, which the home page, a job's page and a hunt's share. */
#pragma once

#include "actions/status.h"
#include "web/page.h"

/* As in the status, with its JobSummary. */
json_t *overview_job_to_json(Page *page, const StatusJob *job);

/* A badge, then what is wrong if anything is. */
void overview_write_job_state(Page *page, const StatusJob *job);

/* For an unfinished hunt: a bar, what it has spent and its estimate. */
void overview_write_progress(Page *page, const StatusHunt *hunt);
