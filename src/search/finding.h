/* Writes one verdict as a finding. */
#pragma once

#include "search/state.h"

/* The e-value of the intervals that blame nobody: 95%. */
#define PLAIN_LEVEL 20.0
typedef struct {
	const Search *search;
	const Benchmark *benchmark;
	SearchResults *results;
} Writer;

SearchChange finding_change(Estimate estimate, double level);

/* These add nothing that has been said already. */
void finding_add_cost(const Writer *writer, const Line *line, const Verdict *verdict);
void finding_add_failure(const Writer *writer, const Lead *lead, const Verdict *verdict);

/* Whether a finding at that point has the function, or has it in its group. */
bool finding_names(const Writer *writer, Name name, int64_t first_bad);
