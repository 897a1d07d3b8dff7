/* What edits to the daemon's jobs do to the hunts that are under way. */
#pragma once

#include "hunt/hunt.h"

/*
 * A hunt keeps its job as it was, but for the boards: it takes those that the same file has now.
 * True if `row` has got another config.
 */
bool edits_follow_boards(Engine *engine, HuntRow *row, int64_t newest);

/*
 * Ends the hunts that the daemon began for jobs that it no longer follows. Their commits are hunted
 * again if such a job comes back. `followed` has job ids as keys; if it is empty, nothing ends.
 */
bool edits_end_other_jobs(Store *store, GHashTable *followed, GError **error);
