/*
 * Brings an older database to the newest format, in one transaction.
 *
 * A file of sql/ may rebuild a table: create new_X, fill it, drop X, rename new_X to X, and create
 * X's indexes and triggers again. What refers to X by name is left as it is, and must still hold.
 */
#pragma once

#include "store/connection.h"

/*
 * First keeps a copy as STATE/bisect.db.format-N. Refuses while a daemon or a hunt of an older
 * bisect uses the state folder. After a failure the database is as it was.
 */
bool store_migrate(Store *store, const char *state, GError **error);
