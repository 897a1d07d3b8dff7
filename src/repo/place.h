/*
 * Numbers that put commits in the order of their ancestry. A place is a commit's time, in units of
 * 2^-28 s, raised as far as needed to lie a step after its first parent's. That is git's "corrected
 * commit date", with room for rebased series and for merged branches.
 */
#pragma once

#include "repo/mirror.h"

#include <stdint.h>

enum { PLACE_STEP = 1 << 16 };

/* Only the last 1,000 first parents are read. 0 if the commit cannot be. */
int64_t place_of_commit(Mirror *mirror, const char *commit);

/* The same, but a commit that a merge brought to `tip` lies in the step before that merge. */
int64_t place_under_tip(Mirror *mirror, const char *commit, const char *tip);
