/* The inside of a Store, for db.c and query.c. */
#pragma once

#include "store/db.h"

#include <sqlite3.h>

struct Store {
	sqlite3 *handle;
	char *path;
	StoreMode mode;
	GHashTable *idle_statements; /* by their SQL */
	GError *error;
};

/* Opens any file with SQLite's `flags`, and migrates nothing. An error is the sticky one. */
Store *store_connect(const char *path, int flags);

/* 0 for an empty database. A newer one or another program's is an error. */
int64_t store_version(Store *store);

/* Makes SQLite's last error the sticky one, unless there is one already. */
void store_note_error(Store *store);
