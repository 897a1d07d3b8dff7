/* The test that alone can blame a commit. */
#pragma once

#include "search/state.h"

/* Starts a trial of the lead between two built points. */
void trial_begin(const Search *search, Benchmark *benchmark, Lead *lead, size_t low, size_t high);

/* Gives the trial up without a verdict. */
void trial_drop(Benchmark *benchmark, Lead *lead);

/* Ends the trial with a verdict, which has `status` if the slowdown is real, or sets the lead's
 * `want` and returns false. */
bool trial_judge(const Search *search, Benchmark *benchmark, Lead *lead, SearchStatus status);

/* Whether rows that have convicted a commit show this function too to be slower. Fills in the
 * verdict's group and change if so. */
bool trial_also_shows(const Search *search, Name name, Verdict *verdict);
