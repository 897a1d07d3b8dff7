/* What becomes of messages that were not accepted. */
#pragma once

#include "store/db.h"

/*
 * Failed deliveries of jobs whose settings have changed since go back to be composed anew, as the
 * addresses or the format may have been at fault. A followed job's settings are the daemon's.
 */
void store_resend_changed(Store *store, bool is_daemon);

/* The same for all of a job's (0: every job's), and what waits is due at once. Gives how many. */
int64_t store_resend(Store *store, int64_t job);

/* Gives up for good all that waits after a try or has failed. Gives how many. */
int64_t store_drop_undelivered(Store *store, int64_t job);

typedef struct {
	const char *job, *subject, *problem;
} UnheardMessage;

/* Those that nobody has accepted, and that are refused or have waited for a day. Oldest first. */
UnheardMessage *store_unheard_messages(Store *store, Arena *arena, size_t *count);
