/* Options that name a revision for each of a job's components. */
#pragma once

#include "job/job.h"
#include "sys/arena.h"

/*
 * The component of a value such as "REV" or "NAME=REV", from which it takes the name. With several
 * components, it fails for a value without one. `what` is for that message: "REV" or "FILE".
 */
const JobComponent *cli_take_component(const Job *job, const char **value, const char *option,
				       const char *what, GError **error);

/*
 * From values such as "REV" or "NAME=REV", a revision for each component in the job's order; NULL
 * for one that is not named. Its strings are borrowed.
 */
const char **cli_match_revisions(const Job *job, char **values, const char *option, Arena *arena,
				 GError **error);
