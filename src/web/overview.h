/* The state of the service, which the home page, a job's page and a hunt's share. */
#pragma once

#include "actions/status.h"
#include "web/page.h"

/* As in the status, with its JobSummary and its state. */
json_t *overview_job_to_json(Page *page, const StatusJob *job, bool has_daemon);

/* With links to the commit that it names and to its log, and the cause apart. NULL passes. */
void overview_write_problem(Page *page, const char *job, const char *benchmark,
			    const char *problem);

/* A badge, then what is wrong if anything is. */
void overview_write_job_state(Page *page, const StatusJob *job, bool has_daemon);

/* Its ledger, with a row for each stretch however many benchmarks share it. */
void overview_write_unjudged(Page *page, const StatusJob *job);

/* For an unfinished hunt: what it has spent and its estimate. */
void overview_write_progress(Page *page, const StatusHunt *hunt);
