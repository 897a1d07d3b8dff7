/* Takes a benchmark's screening and its leads as far as what is known allows. */
#pragma once

#include "search/state.h"

/* After news of that benchmark. Leaves each lead with a `want`, waiting its turn, or done. */
void search_advance(Search *search, Benchmark *benchmark);
