/* The two ends of a line side by side, for a table. It judges nothing. */
#pragma once

#include "search/search.h"

typedef struct {
	const char *name;
	double before, after; /* samples a run, or bytes; 0 where a side lacks it */
	SearchChange change;
	SearchCode code;
} SearchFunction;

typedef struct {
	bool has_whole;       /* false if the ends have no pair, or its samples say nothing */
	SearchFunction whole; /* without a name */
	SearchFunction *hot;  /* the largest difference first */
	size_t n_hot;
	SearchFunction *changed; /* in their code, with their sizes; those that ran most first */
	size_t n_changed;
} SearchOverview;

/* Names live as long as the Search. */
SearchOverview search_overview(const Search *search, size_t benchmark);
void search_overview_deinit(SearchOverview *overview);

/* From the log ratios of pairs, with Student's interval. It is unbounded for a single pair. */
SearchChange search_change_of_ratios(const double *logs, size_t count);

/*
 * The geometric mean of one or more changes. Margins add in squares where the changes come from
 * different runs, and in full where they may err together.
 */
SearchChange search_geomean(const SearchChange *changes, size_t count, bool are_independent);
