/* What a hunt concluded, and what people have decided about it. */
#pragma once

#include "search/search.h"
#include "store/hunt.h"

/* A finding that the job made before keeps the state that people gave it, unless it was undone. */
void store_verdict_add(Store *store, int64_t hunt, int64_t benchmark, const SearchFinding *finding);

/* How many of a hunt's findings are confirmed, narrowed or gradual. */
unsigned store_verdicts_real(Store *store, int64_t hunt);

/*
 * Sets the state of a finding, and of those by which its job found the same before. A NULL note
 * keeps the old one while the state stays the same.
 */
void store_triage(Store *store, int64_t finding, const char *triage, const char *note,
		  const char *user);
