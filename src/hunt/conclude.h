/* The end of a hunt. */
#pragma once

#include "hunt/hunt.h"

/* Stores the findings, or why there can be none, if the search is over. Tells whether it was. */
bool conclude_if_ended(Engine *engine, Hunt *hunt);

/* `state` is HUNT_FAILED or HUNT_BLOCKED. */
void conclude_in_trouble(Engine *engine, int64_t hunt, HuntState state, const char *problem);
