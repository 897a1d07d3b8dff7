/* Whether turning the named pass on or off undoes the difference. */
#pragma once

#include "passes/compiler.h"

/* Sets the result's switch. Only an interrupt or a fault of the machine is an error. */
bool switches_try(const Compiler compilers[PASS_SIDES], const char *function, PassResult *result,
		  GError **error);
