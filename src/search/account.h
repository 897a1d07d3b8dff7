/* Chooses what to say of a benchmark: its verdicts, what is still open, and what came to nothing.
 */
#pragma once

#include "search/finding.h"

/* `ends` may be NULL. */
void account_for_benchmark(const Writer *writer, const PairSet *ends);
