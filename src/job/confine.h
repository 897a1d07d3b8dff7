/* The job under which a stranger's code is built and run. */
#pragma once

#include "job/job.h"

/* Fails, with the remedy, if the job has reviews that it neither trusts nor can confine. */
bool job_check_confinement(const Job *job, GError **error);

/*
 * A snapshot of the job with today's sources, for one review. Unless the job trusts its reviews,
 * it is confined: it shares no build with any other, and sees neither the state folder nor a file
 * in `secrets`. It is checked as above.
 */
json_t *job_for_review(const Job *job, const char *state, const char *const *secrets,
		       GError **error);

/* Confines a job that is not, if `other` is. Refresh its recipes then. */
void job_inherit_confinement(Job *job, const Job *other);

/* Whether what a component installs may be the work of the stranger's code. */
bool job_is_tainted(const Job *job, size_t component);
