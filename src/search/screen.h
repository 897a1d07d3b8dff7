/* Compares the two ends of a benchmark, and opens a lead for whatever got worse. */
#pragma once

#include "search/hunt.h"

typedef enum { SIGN_UNSURE, SIGN_CLEAR, SIGN_WORSE } Sign;

/* What the runs so far say of a slowdown, where those under `cut` do not matter. */
Sign screen_sign(Estimate change, double cut);

/* Sets the benchmark's `want`. */
void screen_update(const Search *search, Benchmark *benchmark);
