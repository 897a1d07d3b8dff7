/* Turns all that was measured along a lead's ladder into its belief about each gap. */
#pragma once

#include "search/hunt.h"

/* Sets the lead's `belief`, `scatter` and `pair_variance`. */
void survey_lead(const Search *search, Benchmark *benchmark, Lead *lead);

/* The lead's group across one duel, which may be NULL. The group is the same for all, so that
 * readings add up; cost that moves within the range is left for a trial to see through. */
Reading survey_read(const Search *search, const Lead *lead, const Duel *duel);

/* The verdict, this lead's or one that speaks for it, that covers a gap; or NULL. */
const Verdict *survey_verdict(const Benchmark *benchmark, const Lead *lead, size_t gap);
