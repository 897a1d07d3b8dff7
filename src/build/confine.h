/* What a build of a stranger's code sees. */
#pragma once

#include "build/step.h"

/* The job's readable paths, and the sources of its components and of `build`. */
char **build_readable_paths(const Job *job, const JobBuild *build);

/* What runs `argv` for a step, which can write only the prefix and its own folder. */
char **build_confined_command(const BuildStep *step, const char *const *argv, GError **error);
