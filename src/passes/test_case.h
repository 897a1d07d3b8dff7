/* A folder that shows the difference given only the two compilers, as a .tar.gz. */
#pragma once

#include "passes/analysis.h"

/* The name of a side's source in it. */
const char *test_case_source(const Analysis *analysis, PassSide side);

/* Writes the request's archive. `reduced` is a path, or NULL. */
bool test_case_write(const Analysis *analysis, const char *reduced, GError **error);
