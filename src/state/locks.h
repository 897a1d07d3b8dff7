/* How the processes of one state folder know of each other: by locks, which die with them. */
#pragma once

#include "sys/lock.h"

/* Each gives a path in a folder that state_prepare_locks() makes. */
char *state_engine_lock(const char *state);
char *state_daemon_lock(const char *state); /* held too while it waits to be the engine */
char *state_waiter_lock(const char *state, int64_t hunt);

bool state_prepare_locks(const char *state, GError **error);

bool state_has_engine(const char *state);
bool state_has_daemon(const char *state);
bool state_has_waiter(const char *state, int64_t hunt);

/* Whether any worker is alive, whichever engine started it. */
bool state_has_worker(const char *state);

/*
 * Builds share this machine, and what is timed on it takes it alone. Each waits for its turn;
 * closing the result ends that. Whoever holds the machine must not ask for it again.
 */
Fd state_share_machine(const char *state, GError **error);
Fd state_take_machine(const char *state, GError **error);
