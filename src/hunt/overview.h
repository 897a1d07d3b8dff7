/* The table that a try or a comparison leaves of its two ends. */
#pragma once

#include "hunt/hunt.h"

void overview_finish(Engine *engine, const Hunt *hunt, const SearchResults *results);
