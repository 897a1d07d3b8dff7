/* Histories that are drawn at random, and the truth about them, worked out from their costs. */
#pragma once

#include "sim/history.h"

/* Any shape of profile, and up to four slowdowns, speed-ups, reverts, renames and inlinings. */
void world_plan(History *history, Random *random);

/* By how much a commit multiplies a function's cost; 1 if cost only moves to or from it. */
double world_step(const History *history, size_t benchmark, size_t commit, int function);

/* Whether a plainly hot function stays plainly slower from there on than it ever was. */
bool world_must_find(const History *history, size_t benchmark, size_t commit, int function);
