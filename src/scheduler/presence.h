/* How the processes of one state folder know of each other: by locks, which die with them. */
#pragma once

#include "sys/lock.h"

/* Each gives a path in a folder that presence_prepare() makes. */
char *presence_of_engine(const char *state);
char *presence_of_daemon(const char *state); /* held too while it waits to be the engine */
char *presence_of_waiter(const char *state, int64_t hunt);

bool presence_prepare(const char *state, GError **error);

bool presence_has_engine(const char *state);
bool presence_has_daemon(const char *state);
bool presence_has_waiter(const char *state, int64_t hunt);

/* Whether any worker is alive, whichever engine started it. */
bool presence_has_worker(const char *state);

/* Makes a running engine look at the database now. False if there is none. */
bool engine_notify(const char *state);

/* For the engine: a descriptor that engine_notify() makes readable. */
Fd presence_listen(const char *state, GError **error);
