/* Makes sure that no descendant of the agent outlives its run. */
#pragma once

#include <stdbool.h>

/*
 * Splits the process in two and returns in the child. Each half adopts orphans and ends them all
 * if the other is killed. With `own_session`, a signal to the process group cannot hit both.
 */
void reaper_start(bool own_session);

/* Kills and reaps all descendants, daemons too. */
void reaper_kill_all(void);
