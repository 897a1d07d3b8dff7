/* The jobs that a daemon follows, and what edits to them do to the hunts that are under way. */
#pragma once

#include "hunt/hunt.h"

/*
 * Reads job files, stores them and asks for a look at each now. Gives a table from the ids of the
 * jobs to those of their configs. If any file has a mistake, nothing is stored. With
 * `is_asked_for`, as by a person, what they have left unjudged is tried again now.
 */
GHashTable *follow_jobs(Store *store, const char *state, const char *const *paths,
			bool is_asked_for, GError **error);

/*
 * A hunt keeps its job as it was, but for the boards: it takes those that the same file has now.
 * True if `row` has got another config.
 */
bool follow_edited_boards(Engine *engine, HuntRow *row, int64_t newest);

/*
 * Ends the hunts that the daemon began for jobs that it no longer follows. Their commits are hunted
 * again if such a job comes back. `followed` has job ids as keys; if it is empty, nothing ends.
 */
bool follow_end_other_jobs(Store *store, GHashTable *followed, GError **error);
