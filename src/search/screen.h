/* Compares the two ends of a benchmark, and opens a lead for whatever got worse. */
#pragma once

#include "search/state.h"

/* Tuned in tests/sim: the e-value from which the ends show an improvement. */
#define IMPROVEMENT_LEVEL 200.0

/* Sets the benchmark's `want`. */
void screen_update(const Search *search, Benchmark *benchmark);
