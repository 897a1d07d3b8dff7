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

/* Makes SQLite's last error the sticky one, unless there is one already. */
void store_note_error(Store *store);
