/* From a build of each side to the function's file and the two compilers of it. */
#pragma once

#include "passes/analysis.h"

/* What keeps them from being found is ERROR_FAILED. */
bool builds_take_compilers(Analysis *analysis, PassBuild *build, void *data, GError **error);
