/* The files that a build reads: those that it lists or names, but never the whole job folder. */
#pragma once

#include "job/job.h"

/*
 * A table from each source's path (as in JobSource) to a stamp that changes when the file is
 * written. No content is read. `benchmark` is the name of the build's benchmark, or NULL.
 */
GHashTable *sources_find(const Job *job, const JobBuild *build, const char *benchmark,
			 GError **error);
