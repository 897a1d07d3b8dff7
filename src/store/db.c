#include "store/connection.h"
#include "sys/embedded.h"
#include "sys/file.h"

#include <errno.h>
#include <unistd.h>

extern const EmbeddedFile migrations[];

enum { APPLICATION_ID = 0x62697365 /* "bise" */, BUSY_MILLISECONDS = 60000 };

void store_note_error(Store *store)
{
	int code = sqlite3_errcode(store->handle) & 0xff;
	bool passes = code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_BUSY ||
		      code == SQLITE_NOMEM;

	if (!store->error && code == SQLITE_READONLY && access(store->path, W_OK) != 0)
		error_set(
			&store->error,
			"%s is not writable, which even reading it can need; run as its owner, or "
			"use a copy or the dashboard",
			store->path);
	if (!store->error)
		error_set_code(&store->error, passes ? ERROR_TRANSIENT : ERROR_FAILED, "%s: %s",
			       store->path, sqlite3_errmsg(store->handle));
}

static void run_script(Store *store, const char *script)
{
	if (!store->error && sqlite3_exec(store->handle, script, NULL, NULL, NULL) != SQLITE_OK)
		store_note_error(store);
}

bool store_check(Store *store, GError **error)
{
	if (!store->error)
		return true;
	g_propagate_error(error, g_steal_pointer(&store->error));
	return false;
}

void store_begin(Store *store)
{
	/* Immediate, since a reader that turns into a writer cannot wait for another writer. */
	run_script(store, store->mode == STORE_WRITE ? "BEGIN IMMEDIATE" : "BEGIN");
}

void store_rollback(Store *store)
{
	sqlite3_exec(store->handle, "ROLLBACK", NULL, NULL, NULL);
	g_clear_error(&store->error);
}

void store_mark(Store *store)
{
	run_script(store, "SAVEPOINT mark");
}

void store_undo(Store *store)
{
	g_clear_error(&store->error);
	run_script(store, "ROLLBACK TO mark");
}

bool store_has_failed(const Store *store)
{
	return store->error;
}

bool store_commit(Store *store, GError **error)
{
	run_script(store, "COMMIT");
	if (store_check(store, error))
		return true;
	store_rollback(store);
	return false;
}

sqlite3 *store_handle(Store *store)
{
	return store->handle;
}

static int64_t newest_version(void)
{
	int64_t count = 0;

	while (migrations[count].name)
		count++;
	return count;
}

int64_t store_version(Store *store)
{
	g_autoptr(Query) header = store_query(
		store, "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)"
		       " FROM pragma_user_version, pragma_application_id");

	if (!query_next(header))
		return 0;
	int64_t version = query_int(header, 0);
	if (version < 0 || (query_int(header, 1) != APPLICATION_ID && query_int(header, 2) > 0))
		error_set(&store->error, "%s is another program's database", store->path);
	else if (version > newest_version())
		error_set(&store->error,
			  "%s was written by a newer bisect (format %" G_GINT64_FORMAT
			  ", and this one reads up to %" G_GINT64_FORMAT "); upgrade bisect",
			  store->path, version, newest_version());
	return version;
}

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

static bool migrate(Store *store, GError **error)
{
	int64_t version = store_version(store);

	if (!store->error && store->mode == STORE_WRITE)
		use_write_ahead_log(store);
	if (store->error || version == newest_version())
		return store_check(store, error);

	run_script(store, "BEGIN IMMEDIATE");
	for (version = store_version(store); !store->error && version < newest_version(); version++)
		run_script(store, migrations[version].data);
	g_autofree char *stamp =
		g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
				APPLICATION_ID, (int)version);
	run_script(store, stamp);
	return store_commit(store, error);
}

static void finalize_statement(void *statement)
{
	sqlite3_finalize(statement);
}

Store *store_connect(const char *path, int flags)
{
	Store *store = g_new0(Store, 1);

	store->path = g_strdup(path);
	store->idle_statements =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, finalize_statement);
	if (sqlite3_open_v2(path, &store->handle, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
		store_note_error(store);
	sqlite3_busy_timeout(store->handle, BUSY_MILLISECONDS);
	return store;
}

char *store_path(const char *state)
{
	return g_build_filename(state, "bisect.db", NULL);
}

Store *store_open(const char *state, StoreMode mode, GError **error)
{
	if (mode == STORE_WRITE && !file_make_folder(state, error))
		return NULL;

	g_autofree char *path = store_path(state);
	bool missing = mode == STORE_READ && access(path, F_OK) != 0 && errno == ENOENT;
	g_autoptr(Store) store = store_connect(missing ? ":memory:" : path,
					       SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);

	store->mode = mode;
	if (mode == STORE_ALONE)
		run_script(store, "PRAGMA locking_mode = EXCLUSIVE");
	run_script(store, "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;"
			  "PRAGMA journal_size_limit = 67108864");
	if (!migrate(store, error))
		return NULL;
	if (mode == STORE_READ)
		run_script(store, "PRAGMA query_only = ON");
	return g_steal_pointer(&store);
}

void store_close(Store *store)
{
	if (!store)
		return;
	g_hash_table_unref(store->idle_statements);
	sqlite3_close(store->handle);
	g_clear_error(&store->error);
	g_free(store->path);
	g_free(store);
}
