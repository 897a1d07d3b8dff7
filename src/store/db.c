/* Opens the state folder's database. */
#include "state/paths.h"
#include "store/migrate.h"
#include "sys/file.h"

#include <errno.h>
#include <unistd.h>

/* This pragma does not wait for others who create the same database, so we do. */
static void use_write_ahead_log(Store *store)
{
	for (int waited = 0; waited < BUSY_MILLISECONDS; waited += 10) {
		int code =
			sqlite3_exec(store->handle, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);

		if (code == SQLITE_OK)
			return;
		if (code != SQLITE_BUSY)
			break;
		g_usleep(10 * G_TIME_SPAN_MILLISECOND);
	}
	store_note_error(store);
}

Store *store_open(const char *state, StoreMode mode, GError **error)
{
	if (mode == STORE_WRITE && !file_make_folder(state, error))
		return NULL;

	g_autofree char *path = state_database(state);
	bool missing = mode == STORE_READ && access(path, F_OK) != 0 && errno == ENOENT;
	g_autoptr(Store) store = store_connect(missing ? ":memory:" : path,
					       SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);

	store->mode = mode;
	if (mode == STORE_ALONE)
		store_script(store, "PRAGMA locking_mode = EXCLUSIVE");
	store_script(store, "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;"
			    "PRAGMA journal_size_limit = 67108864");
	int version = store_version(store);
	if (!store->error && mode == STORE_WRITE)
		use_write_ahead_log(store);
	if (!store_check(store, error) ||
	    (version < store_newest_version() && !store_migrate(store, state, error)))
		return NULL;
	if (mode == STORE_READ)
		store_script(store, "PRAGMA query_only = ON");
	return g_steal_pointer(&store);
}
