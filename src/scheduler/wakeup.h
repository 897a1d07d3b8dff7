/* The FIFO by which commands wake the engine. */
#pragma once

#include "sys/file.h"

/* Makes a running engine look at the database now. False if there is none. */
bool engine_notify(const char *state);

/* For the engine: a descriptor that engine_notify() makes readable. */
Fd wakeup_listen(const char *state, GError **error);
