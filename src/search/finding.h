/* Writes one verdict as a finding. */
#pragma once

#include "search/state.h"

typedef struct {
	const Search *search;
	const Benchmark *benchmark;
	SearchResults *results;
} Writer;

/* With the interval that holds whenever it is looked at; or with this margin, as a log. */
SearchChange finding_change(Estimate estimate);
SearchChange change_within(Estimate estimate, double margin);

/* A function as one side spells it, or else as the other does. */
const char *finding_spell(const Writer *writer, const PairSet *set, Name name, int side);

/* These add nothing that has been said already. */
void finding_add_cost(const Writer *writer, const Line *line, const Verdict *given);
void finding_add_failure(const Writer *writer, const Lead *lead, const Verdict *verdict);

/* Whether a finding at the verdict's commit has the function, or has it in its group. */
bool finding_names(const Writer *writer, const Line *line, const Verdict *verdict, Name name);
