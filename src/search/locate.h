/* Follows a lead about cost: halves the range, tries suspects, and accounts for what is left. */
#pragma once

#include "search/state.h"

void locate_update(const Search *search, Benchmark *benchmark, Lead *lead);
