#include "store/backup.h"

#include "state/paths.h"
#include "store/connection.h"
#include "sys/file.h"
#include "sys/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGES_A_STEP = 4096 };

/* A database is up to three files. */
static const char *const suffixes[] = {"-wal", "-shm", ""};

static bool copy_pages(Store *from, Store *to, GError **error)
{
	sqlite3_backup *backup = sqlite3_backup_init(to->handle, "main", from->handle, "main");

	while (backup && !interrupt_signal() &&
	       sqlite3_backup_step(backup, PAGES_A_STEP) == SQLITE_OK)
		continue;
	bool is_whole = backup && sqlite3_backup_pagecount(backup) > 0 &&
			sqlite3_backup_remaining(backup) == 0;
	if (sqlite3_backup_finish(backup) != SQLITE_OK || !is_whole)
		store_note_error(to);
	return interrupt_check(error) && store_check(to, error);
}

/* A damaged copy must never take the place of last night's good one. */
static bool check_copy(Store *copy, const char *source, GError **error)
{
	g_autofree char *verdict = store_text(copy, "PRAGMA quick_check(1)");
	g_autoptr(GError) why = NULL;

	if (!store_check(copy, &why) && !error_is(why, ERROR_FAILED))
		return error_set(error, "%s", why->message);
	return g_strcmp0(verdict, "ok") == 0 || error_set(error, "%s is damaged", source);
}

static bool copy_database(const char *source, const char *target, GError **error)
{
	g_autoptr(Store) from = store_connect(source, SQLITE_OPEN_READWRITE);

	/* Held throughout, or each commit by the daemon would start the copy again. */
	store_begin(from);
	int version = store_version(from);
	if (!store_check(from, error))
		return false;
	if (version == 0)
		return error_set(error, "%s is empty", source);

	g_autoptr(Store) to = store_connect(target, SQLITE_OPEN_READWRITE);
	store_exec(to, "PRAGMA journal_mode = OFF");
	if (!store_check(to, error) || !copy_pages(from, to, error))
		return false;
	store_rollback(from);
	/* The first makes SQLite see that the copy has a write-ahead log, as its source has. */
	store_version(to);
	store_exec(to, "PRAGMA journal_mode = DELETE");
	return check_copy(to, source, error);
}

static void remove_database(const char *path)
{
	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
		g_autofree char *file = g_strconcat(path, suffixes[i], NULL);

		unlink(file);
	}
}

static bool sync_path(const char *path, GError **error)
{
	g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);

	return (fd >= 0 && (fsync(fd) == 0 || errno == EINVAL)) ||
	       error_set_errno(error, "cannot write %s", path);
}

/* Gives the path of a checked copy beside `target`, as private as its source. */
static char *copy_aside(const char *source, const char *target, GError **error)
{
	g_autofree char *aside = g_strconcat(target, ".XXXXXX", NULL);
	struct stat status;

	if (stat(source, &status) != 0) {
		error_set_errno(error, "cannot read %s", source);
		return NULL;
	}
	Fd fd = g_mkstemp_full(aside, O_RDWR | O_CLOEXEC, (int)(status.st_mode & 0666) | 0600);
	if (fd < 0) {
		error_set_errno(error, "cannot write %s", target);
		return NULL;
	}
	close(fd);
	if (copy_database(source, aside, error) && sync_path(aside, error))
		return g_steal_pointer(&aside);
	remove_database(aside);
	return NULL;
}

static bool put_in_place(const char *aside, const char *target, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(target);

	if (file_rename(aside, target, error))
		return sync_path(folder, error);
	unlink(aside);
	return false;
}

static bool check_target(const char *database, const char *path, GError **error)
{
	struct stat target, own;

	if (stat(path, &target) != 0)
		return true;
	if (!S_ISREG(target.st_mode))
		return error_set(error, "%s is not a plain file; name a file for the copy", path);
	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
		g_autofree char *file = g_strconcat(database, suffixes[i], NULL);

		if (stat(file, &own) == 0 && own.st_dev == target.st_dev &&
		    own.st_ino == target.st_ino)
			return error_set(error, "%s is the database itself", path);
	}
	return true;
}

bool store_backup(const char *state, const char *path, GError **error)
{
	g_autofree char *database = state_database(state);
	g_autofree char *linked = realpath(path, NULL);
	g_autofree char *target = g_canonicalize_filename(linked ? linked : path, NULL);

	if (!check_target(database, target, error))
		return false;
	g_autofree char *aside = copy_aside(database, target, error);
	return aside && put_in_place(aside, target, error);
}

static char *unused_name(const char *database)
{
	for (unsigned number = 1;; number++) {
		g_autofree char *name = g_strdup_printf("%s.replaced-%u", database, number);

		if (access(name, F_OK) != 0)
			return g_steal_pointer(&name);
	}
}

/* A log that stayed would be played into the restored database. */
static bool move_database(const char *from, const char *to, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
		g_autofree char *old = g_strconcat(from, suffixes[i], NULL);
		g_autofree char *new = g_strconcat(to, suffixes[i], NULL);

		if (rename(old, new) != 0 && errno != ENOENT)
			return error_set_errno(error, "cannot move %s", old);
	}
	return true;
}

bool store_restore(const char *state, const char *path, char **replaced, GError **error)
{
	g_autofree char *database = state_database(state);
	g_autofree char *source = g_canonicalize_filename(path, NULL);
	g_autofree char *earlier = unused_name(database);
	bool had_one = access(database, F_OK) == 0;

	if (!check_target(database, source, error))
		return false;
	g_autofree char *aside = copy_aside(source, database, error);
	if (!aside)
		return false;
	if (!move_database(database, earlier, error)) {
		unlink(aside);
		return false;
	}
	*replaced = had_one ? g_steal_pointer(&earlier) : NULL;
	return put_in_place(aside, database, error);
}
