/* Shrinks a test case with C-Vise, or else llvm-reduce, while the same difference remains. */
#pragma once

#include "passes/analysis.h"

/*
 * This program's own command `passes` judges each attempt. Sets `path` to the reduced file; or
 * leaves it NULL, with the reason in the result.
 */
bool reduce_source(const Analysis *analysis, const char **path, GError **error);
