/* Checks culprits against the reverts in the log and against the bad end: where one was undone,
 * another may hide behind it. */
#pragma once

#include "search/state.h"

/* True once each culprit on the lead's line is checked; until then it sets the lead's `want`. */
bool reverts_are_checked(const Search *search, Benchmark *benchmark, Lead *lead);

typedef enum { FALL_NONE, FALL_OPEN, FALL_SETTLED } Fall;

/* Where less is left at the bad end than the culprits brought, seeks the commit at which the cost
 * fell. FALL_OPEN sets the lead's `want`; FALL_SETTLED has added a verdict. */
Fall follow_fall(const Search *search, Benchmark *benchmark, Lead *lead);
