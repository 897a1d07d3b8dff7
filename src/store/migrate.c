#include "store/migrate.h"

#include "state/paths.h"
#include "store/backup.h"
#include "sys/lock.h"
#include "sys/log.h"

/*
 * Whoever holds a lock that is named here has the database open in its present format, as every
 * version opens it first. Workers, whose locks are numbered, never open it.
 */
static bool is_in_use(const char *state)
{
	g_autofree char *folder = state_folder(state, STATE_WORK);
	g_auto(GStrv) names = file_list(folder, NULL);

	for (char **name = names; name && *name; name++) {
		g_autofree char *path = g_build_filename(folder, *name, NULL);

		if (g_regex_match_simple("^(daemon|engine|hunt-[0-9]+)\\.lock$", *name, 0, 0) &&
		    lock_is_held(path))
			return true;
	}
	return false;
}

static bool keep_copy(Store *store, const char *state, int version, GError **error)
{
	g_autofree char *copy = g_strdup_printf("%s.format-%d", store->path, version);

	if (is_in_use(state))
		return error_set(error,
				 "a daemon or a hunt of an older bisect is using it; stop that "
				 "first, or go on using the older bisect");
	if (store->mode == STORE_ALONE)
		return error_set(error, "there is no room for a copy of it; free some");
	if (!store_backup(state, copy, error))
		return false;
	log_info("upgrading the database; %s is a copy of it as it was", copy);
	return true;
}

static void check_references(Store *store)
{
	/* To rename a table, SQLite compiles every view and trigger. */
	store_script(store, "PRAGMA legacy_alter_table = OFF; CREATE TABLE probe (x);"
			    "ALTER TABLE probe RENAME TO probed; DROP TABLE probed");

	g_autoptr(Query) stray = store_query(store, "PRAGMA foreign_key_check");
	if (query_next(stray))
		error_set(&store->error,
			  "a row of \"%s\" refers to a missing row of \"%s\"; mend what "
			  "\"PRAGMA foreign_key_check\" lists, or restore a backup",
			  query_text(stray, 0), query_text(stray, 2));
}

static bool apply_from(Store *store, int version, GError **error)
{
	g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = " APPLICATION_ID
						 "; PRAGMA user_version = %d",
						 store_newest_version());

	/* Or a rename would fail on the views of a table that has just been dropped. */
	store_script(store, "PRAGMA legacy_alter_table = ON");
	for (int i = version; i < store_newest_version(); i++)
		store_script(store, migrations[i].data);
	check_references(store);
	store_script(store, stamp);
	return store_commit(store, error);
}

/* The steps are those of https://sqlite.org/lang_altertable.html#otheralter. */
bool store_migrate(Store *store, const char *state, GError **error)
{
	store_script(store, "PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE");

	/* Read again, since another process may have been first. */
	int version = store_version(store);
	if (!store_check(store, error))
		return false;
	bool done = version == store_newest_version() ||
		    ((version == 0 || keep_copy(store, state, version, error)) &&
		     apply_from(store, version, error));

	store_rollback(store);
	store_script(store, "PRAGMA foreign_keys = ON");
	if (!done)
		return error_prefix(error, "cannot upgrade %s from format %d to %d", store->path,
				    version, store_newest_version());
	return store_check(store, error);
}
