/* The inside of a Store, for the files that implement db.h and backup.h. */
#pragma once

#include "store/db.h"
#include "sys/embedded.h"

#include <sqlite3.h>

#define APPLICATION_ID "0x62697365" /* "bise" */

enum { BUSY_MILLISECONDS = 60000 };

/* The files of sql/, in order. A database's version is the number of them that it has had. */
extern const EmbeddedFile migrations[];

struct Store {
	sqlite3 *handle;
	char *path;
	StoreMode mode;
	GHashTable *idle_statements; /* by their SQL */
	GError *error;
	bool is_marked; /* the last store_mark() had an effect */
};

/* Opens any file with SQLite's `flags`, and migrates nothing. An error is the sticky one. */
Store *store_connect(const char *path, int flags);

/* 0 for an empty database. A newer one or another program's is an error. */
int store_version(Store *store);
int store_newest_version(void);

/* Runs any number of statements without parameters. */
void store_script(Store *store, const char *script);

/* Makes SQLite's last error the sticky one, unless there is one already. */
void store_note_error(Store *store);
