/* Keeps builds true to their recipes. job_refresh_recipes() is declared in job/job.h. */
#pragma once

#include "job/job.h"

/*
 * Call after a build's command, with what sources_find() gave before it. Fails if someone else has
 * changed a source since the recipe was made: that build cannot be compared with earlier ones.
 *
 * A file that changed while the command ran is taken for its output, such as a log. That is noted
 * under STATE/written, and recipes keep the checksum that the file had, so the cache stays valid.
 */
bool recipe_check_sources(const Job *job, const JobBuild *build, const char *benchmark,
			  GHashTable *before, const char *state, GError **error);
