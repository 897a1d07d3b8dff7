/* Options that name a revision for each of a job's components. */
#pragma once

#include "job/job.h"

/*
 * From values such as "REV" or "NAME=REV", a revision for each component in the job's order; NULL
 * for one that is not named. The array is to be freed, and its strings are borrowed.
 */
const char **cli_match_revisions(const Job *job, char **values, const char *option, GError **error);
