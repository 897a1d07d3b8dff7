/* The optimisation remarks that one side has and the other lacks. */
#pragma once

#include "passes/trace.h"

/* Adds to the result's, which stay few: what was optimised comes first, then the named pass's. */
void remarks_add_changed(PassResult *result, const Trace traces[PASS_SIDES], Arena *arena);
