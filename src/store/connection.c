/* One connection to a database: its sticky error, its transactions and its format. */
#include "store/connection.h"

#include "store/match.h"

#include <unistd.h>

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

void store_script(Store *store, const char *script)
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
	store_script(store, store->mode == STORE_WRITE ? "BEGIN IMMEDIATE" : "BEGIN");
}

void store_rollback(Store *store)
{
	sqlite3_exec(store->handle, "ROLLBACK", NULL, NULL, NULL);
	g_clear_error(&store->error);
}

void store_mark(Store *store)
{
	store_script(store, "SAVEPOINT mark");
	store->is_marked = !store->error;
}

void store_undo(Store *store)
{
	g_clear_error(&store->error);
	store_script(store, "ROLLBACK TO mark");
}

GError *store_release(Store *store)
{
	/* Some errors make SQLite roll back the whole transaction. */
	bool can_undo = store->is_marked && !sqlite3_get_autocommit(store->handle);
	GError *lasting = can_undo && error_is(store->error, ERROR_FAILED)
				  ? g_steal_pointer(&store->error)
				  : NULL;

	store_script(store, lasting ? "ROLLBACK TO mark; RELEASE mark" : "RELEASE mark");
	return lasting;
}

bool store_has_failed(const Store *store)
{
	return store->error;
}

bool store_commit(Store *store, GError **error)
{
	store_script(store, "COMMIT");
	if (store_check(store, error))
		return true;
	store_rollback(store);
	return false;
}

sqlite3 *store_handle(Store *store)
{
	return store->handle;
}

int store_newest_version(void)
{
	int count = 0;

	while (migrations[count].name)
		count++;
	return count;
}

static int read_number(Store *store, const char *sql)
{
	sqlite3_stmt *statement = NULL;
	int number = 0;

	if (!store->error &&
	    sqlite3_prepare_v2(store->handle, sql, -1, &statement, NULL) == SQLITE_OK &&
	    sqlite3_step(statement) == SQLITE_ROW)
		number = sqlite3_column_int(statement, 0);
	else
		store_note_error(store);
	sqlite3_finalize(statement);
	return number;
}

int store_version(Store *store)
{
	/* One statement, as another process may be creating the database. */
	int version =
		read_number(store, "SELECT iif(application_id = " APPLICATION_ID
				   " OR NOT EXISTS (SELECT 1 FROM sqlite_schema), user_version, -1)"
				   " FROM pragma_user_version, pragma_application_id");

	if (version < 0)
		error_set(&store->error, "%s is another program's database", store->path);
	else if (version > store_newest_version())
		error_set(&store->error,
			  "%s was written by a newer bisect (format %d, and this one reads up to "
			  "%d); upgrade bisect",
			  store->path, version, store_newest_version());
	return version;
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
	if (sqlite3_open_v2(path, &store->handle, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK ||
	    match_register(store->handle) != SQLITE_OK)
		store_note_error(store);
	sqlite3_busy_timeout(store->handle, BUSY_MILLISECONDS);
	return store;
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
