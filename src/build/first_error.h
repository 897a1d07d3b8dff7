/* Finds the error that stopped a build. In a parallel one, pages of other jobs may follow it. */
#pragma once

/* A line of the log after the last that starts with `mark`; NULL if those are all blank. */
char *build_first_error(const char *log_path, const char *mark);
