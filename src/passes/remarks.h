/* The optimisation remarks that one side has and the other lacks. */
#pragma once

#include "passes/trace.h"

/* Adds to the result's, which stay few: what was optimised comes first, then the named pass's. */
void remarks_add_changed(PassResult *result, const Trace traces[PASS_SIDES], Arena *arena);

/* What a remark says, less its place and all numbers, so that it survives a reduction. */
char *remarks_gist(const PassRemark *remark);

/* The last word of a function's name, which its symbol has too; "" for an operator. */
char *remarks_identifier(const char *function);
