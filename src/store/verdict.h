/* Stores what a hunt concluded. */
#pragma once

#include "search/search.h"
#include "store/hunt.h"

/* A finding that the job made before keeps the state that people gave it. */
void store_verdict_add(Store *store, int64_t hunt, int64_t benchmark, const SearchFinding *finding);

/*
 * [{"id", "function", "kind", "change"}]: the real findings in a benchmark that are not fixed and
 * whose culprits came before this hunt's range.
 */
json_t *store_verdicts_outstanding(Store *store, const HuntRow *hunt, int64_t benchmark);

void store_verdict_set_fixed(Store *store, int64_t finding, int64_t hunt);

/* How many of a hunt's findings are confirmed, narrowed or gradual. */
unsigned store_verdicts_real(Store *store, int64_t hunt);
