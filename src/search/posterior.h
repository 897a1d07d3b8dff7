/* Turns all that was measured along a lead's segments into its belief about each gap. */
#pragma once

#include "search/state.h"

/* Sets the lead's `belief`, `scatter` and `pair_variance`. */
void posterior_update(const Search *search, Benchmark *benchmark, Lead *lead);

/* The lead's group across one pair set, which may be NULL. The group is the same for all, so that
 * effects add up; cost that moves within the range is left for a confirmation to see through. */
Effect lead_effect(const Lead *lead, const PairSet *set);

/* The verdict, this lead's or one that speaks for it, that covers a gap; or NULL. */
const Verdict *lead_verdict_at(const Benchmark *benchmark, const Lead *lead, size_t gap);

/* Whether the change across a verdict's points is accounted for, and not merely small. */
bool verdict_explains(const Verdict *verdict);

/* The change between the lead's ends, less that of all verdicts that explain some of it. */
Estimate lead_remainder(const Benchmark *benchmark, const Lead *lead);

/* Whether lead_remainder() takes off the part of any real verdict. */
bool lead_has_explained_part(const Benchmark *benchmark, const Lead *lead);

/* `left`, less what the verdicts on the line of the lead account for. */
Effect lead_less_culprits(const Benchmark *benchmark, const Lead *lead, Effect left);
