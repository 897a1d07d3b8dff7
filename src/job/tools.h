/* The host's own programs that a build runs. */
#pragma once

#include "job/job.h"

/*
 * Text that changes when one is upgraded: a program in PATH, /usr or /opt that the command or a
 * variable names, or a default compiler, assembler or linker.
 */
char *tools_stamp(const Job *job, const JobBuild *build);
