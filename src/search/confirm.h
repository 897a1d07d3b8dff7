/* The test that alone can blame a commit. */
#pragma once

#include "search/state.h"

/* Starts a test of the lead between two built points. */
void confirmation_begin(Benchmark *benchmark, Lead *lead, size_t low, size_t high);

/* Gives the test up without a verdict. */
void confirmation_drop(Benchmark *benchmark, Lead *lead);

/* Ends the test with a verdict, which has `status` if the slowdown is real, or sets the lead's
 * `want` and returns false. */
bool confirmation_judge(const Search *search, Benchmark *benchmark, Lead *lead,
			SearchStatus status);
