/* What a search from the newer end to the older calls a regression is a gain. */
#pragma once

#include "hunt/hunt.h"

/* Turns its findings into improvements, in history's direction, and drops those that are none. */
void gains_revise(const Hunt *hunt, SearchResults *results);
