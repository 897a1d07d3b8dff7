/* The jobs that a daemon follows. */
#pragma once

#include "store/db.h"

/*
 * Reads job files, stores them and asks for a look at each now. Gives a table from the ids of the
 * jobs to those of their configs. If any file has a mistake, nothing is stored.
 */
GHashTable *follow_jobs(Store *store, const char *state, const char *const *paths, GError **error);
