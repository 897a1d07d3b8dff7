/* The jobs that a daemon follows. */
#pragma once

#include "store/db.h"

/*
 * Reads job files, stores them and asks for a look at each now. Gives a table from the ids of the
 * jobs to those of their configs. If any file has a mistake, nothing is stored.
 With `is_asked_for`, as by a person, what they have left unjudged is tried again now. */
GHashTable *follow_jobs(Store *store, const char *state, const char *const *paths,
			bool is_asked_for, GError **error);
