/* Takes a benchmark's screening and its leads as far as what is known allows. */
#pragma once

#include "search/state.h"

/* Leaves each of them with a `want`, or done. */
void benchmark_advance(const Search *search, Benchmark *benchmark);
