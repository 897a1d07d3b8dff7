/* Finds the commit at which a benchmark began to crash, answer wrongly or time out. */
#pragma once

#include "search/state.h"

void failure_update(const Search *search, Benchmark *benchmark, Lead *lead);
