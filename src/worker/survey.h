/* Turns revisions into lines of points, in the form that store/line.h reads. */
#pragma once

#include "job/job.h"
#include "repo/mirror.h"

/* A commit as the revision table has it. */
json_t *survey_describe(Mirror *mirror, const char *commit, GError **error);
