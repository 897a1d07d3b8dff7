/* Compares the two ends of a benchmark, and opens a lead for whatever got worse. */
#pragma once

#include "search/state.h"

/* Sets the benchmark's `want`. */
void screen_update(const Search *search, Benchmark *benchmark);
