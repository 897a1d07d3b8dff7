/* Two points of a job, benchmark by benchmark. docs/dashboard.md describes the JSON. */
#pragma once

#include "web/page.h"

typedef struct {
	int64_t job, before, after;
	const char *benchmark; /* NULL for any */
	const char *board;     /* NULL for any */
} ComparisonQuery;

/*
 * {"benchmarks": [...], "comparisons": [...]}. Every benchmark is listed, but only a few are
 * compared function by function, on pairs where there are any (see report/diff_runs.h).
 */
json_t *comparison_load(Page *page, const ComparisonQuery *query);
