/* After a conviction: which functions the culprit slowed, and by how much. */
#pragma once

#include "search/state.h"

/* Whether the fresh pairs of a real verdict show this function too to be slower. */
TestResult sizing_test(const Verdict *verdict, Name name);

/* Whether the name is of a duration whose change the samples account for. */
bool samples_explain(Comparison comparison, Name name);

extern const char SIZE_UNDER_THRESHOLD[];

/* Whether the pairs after the conviction show the verdict's own group to be under its threshold
 * after all. */
bool sizing_refutes(const Verdict *verdict);

/* From the pairs made after the conviction. */
Estimate sizing_estimate(const Verdict *verdict, const Group *group);

/* Sets the benchmark's `sizing`. False if it has withdrawn a conviction instead. */
bool sizing_update(const Search *search, Benchmark *benchmark);
