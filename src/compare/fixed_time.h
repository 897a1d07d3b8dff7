/* Benchmarks that run for a set time, in which what one function saves goes to all the others. */
#pragma once

#include "compare/sequential.h"

/* Whether, with no work given, nearly all shares moved and the total did not. */
bool looks_fixed_in_time(const PairSet *set);

/* Whether that alone may be why a function's samples grew. It is open while it looks so, but the
 * shares have not plainly moved. */
Ruling share_merely_grew(const PairSet *set, Name name);
