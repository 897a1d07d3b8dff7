/* With SearchSettings.weighs_ends: what a series does as a whole, beside what its commits do. */
#pragma once

#include "search/state.h"

/* Tuned in tests/sim: the e-value from which the ends show an improvement. */
#define IMPROVEMENT_LEVEL 200.0

/* Whether more pairs of the ends may yet show a gain, or that a culprit is undone. */
bool net_effect_is_open(const Search *search, const Benchmark *benchmark, const PairSet *ends);

/* Whether the ends rule out every regression, so that later commits undo what a verdict found. */
bool net_effect_undoes(const Search *search, const Benchmark *benchmark, const Verdict *verdict);
