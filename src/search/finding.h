/* Writes one verdict as a finding. */
#pragma once

#include "search/state.h"

typedef struct {
	const Search *search;
	const Benchmark *benchmark;
	SearchResults *results;
} Writer;

SearchChange finding_change(Estimate estimate);

/* These add nothing that has been said already. */
void finding_add_cost(const Writer *writer, const Line *line, const Verdict *given);
void finding_add_failure(const Writer *writer, const Lead *lead, const Verdict *verdict);

/* Whether a finding at the verdict's commit has the function, or has it in its group. */
bool finding_names(const Writer *writer, const Line *line, const Verdict *verdict, Name name);
