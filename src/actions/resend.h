/* Messages that did not arrive. */
#pragma once

#include "store/db.h"

/* Queues again, or drops, those of the named jobs, or of all. `count` is one for each recipient. */
bool messages_resend(Store *store, const char *state, const char *const *jobs, bool drop,
		     int64_t *count, GError **error);

/* The problem and its remedy if there is a message that nobody has accepted; else NULL. */
char *messages_problem(Store *store);
