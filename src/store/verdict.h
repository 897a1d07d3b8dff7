/* Stores what a hunt concluded. */
#pragma once

#include "search/search.h"
#include "store/hunt.h"

/* A finding that the job made before keeps the state that people gave it, unless it was undone. */
void store_verdict_add(Store *store, int64_t hunt, int64_t benchmark, const SearchFinding *finding);

typedef struct {
	int64_t id;
	const char *function;
	SearchKind kind;
	double change;
} Outstanding;

/* The real findings in a benchmark that are not fixed and came before this hunt's range. */
const Outstanding *store_verdicts_outstanding(Store *store, Arena *arena, const HuntRow *hunt,
					      int64_t benchmark, size_t *count);

void store_verdict_set_fixed(Store *store, int64_t finding, int64_t hunt);

/* How many of a hunt's findings are confirmed, narrowed or gradual. */
unsigned store_verdicts_real(Store *store, int64_t hunt);
