#include "build/layer.h"

#include "sys/error.h"
#include "sys/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define FILES "files"
#define REMOVED "removed" /* paths, each ended by a NUL */

typedef struct {
	const char *prefix;
	GHashTable *stamps; /* by path within the prefix */
	const char *files;  /* where changes go; NULL while the stamps are being taken */
} Walk;

/* The time of the last change cannot be set back, as `cp -p` does with that of the last write. */
static char *stamp(const struct stat *status)
{
	if (S_ISDIR(status->st_mode))
		return g_strdup_printf("%o", status->st_mode);
	return g_strdup_printf("%o %ju %jd.%ld", status->st_mode, (uintmax_t)status->st_ino,
			       (intmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
}

static bool keep(const char *source, const char *target, mode_t mode, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(target);

	if (S_ISDIR(mode))
		return file_make_folder(target, error) &&
		       (chmod(target, mode & 0777) == 0 ||
			error_set_errno(error, "cannot set the mode of %s", target));
	/* A socket or a pipe holds nothing. */
	return (!S_ISREG(mode) && !S_ISLNK(mode)) ||
	       (file_make_folder(folder, error) && file_copy_tree(source, target, error));
}

static bool visit(const Walk *walk, const char *path, GError **error);

static bool visit_children(const Walk *walk, const char *path, GError **error)
{
	g_autofree char *folder = g_build_filename(walk->prefix, path, NULL);
	g_auto(GStrv) names = file_list(folder, error);

	for (char **name = names; name && *name; name++) {
		g_autofree char *child = g_build_filename(path, *name, NULL);

		if (!visit(walk, child, error))
			return false;
	}
	return names != NULL;
}

static bool visit(const Walk *walk, const char *path, GError **error)
{
	g_autofree char *source = g_build_filename(walk->prefix, path, NULL);
	struct stat status;

	if (lstat(source, &status) != 0)
		return error_set_errno(error, "cannot read %s", source);
	/* Before the folder itself, which may be read-only. */
	if (S_ISDIR(status.st_mode) && !visit_children(walk, path, error))
		return false;

	g_autofree char *now = stamp(&status);
	if (!walk->files)
		return g_hash_table_insert(walk->stamps, g_strdup(path), g_steal_pointer(&now));

	bool is_same = g_strcmp0(g_hash_table_lookup(walk->stamps, path), now) == 0;
	g_autofree char *copy = g_build_filename(walk->files, path, NULL);
	g_hash_table_remove(walk->stamps, path);
	/* A folder that was made on the way to a new file gets its mode here. */
	if (is_same && !(S_ISDIR(status.st_mode) && g_file_test(copy, G_FILE_TEST_EXISTS)))
		return true;
	return keep(source, copy, status.st_mode, error);
}

GHashTable *build_layer_begin(const char *prefix, GError **error)
{
	g_autoptr(GHashTable) stamps =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

	if (!visit_children(&(Walk){prefix, stamps}, "", error))
		return NULL;
	if (g_hash_table_size(stamps) > 0 && utimensat(AT_FDCWD, prefix, NULL, 0) == 0)
		file_wait_for_later_time(prefix);
	return g_steal_pointer(&stamps);
}

static void append_path(void *path, void *stamp G_GNUC_UNUSED, void *list)
{
	g_string_append_len(list, path, (gssize)strlen(path) + 1);
}

bool build_layer_end(const char *prefix, GHashTable *before, const char *layer, GError **error)
{
	g_autofree char *files = g_build_filename(layer, FILES, NULL);
	g_autofree char *list = g_build_filename(layer, REMOVED, NULL);
	g_autoptr(GString) removed = g_string_new(NULL);

	/* A build may have removed the prefix itself. */
	if (!file_make_folder(prefix, error) || !file_make_folder(files, error) ||
	    !visit_children(&(Walk){prefix, before, files}, "", error))
		return false;
	g_hash_table_foreach(before, append_path, removed);
	return g_file_set_contents_full(list, removed->str, (gssize)removed->len,
					G_FILE_SET_CONTENTS_NONE, 0666, error);
}

/* Another layer may have put a link where a folder was, and that may lead anywhere. */
static bool remove_within(const char *prefix, const char *path, GError **error)
{
	g_autofree char *root = realpath(prefix, NULL);
	g_autofree char *whole = g_build_filename(root ? root : prefix, path, NULL);
	g_autofree char *folder = g_path_get_dirname(whole);
	g_autofree char *real = realpath(folder, NULL);

	return g_strcmp0(real, folder) != 0 || !g_file_test(real, G_FILE_TEST_IS_DIR) ||
	       file_remove_tree(whole, error);
}

bool build_layer_apply(const char *layer, const char *prefix, GError **error)
{
	g_autofree char *files = g_build_filename(layer, FILES, NULL);
	g_autofree char *list = g_build_filename(layer, REMOVED, NULL);
	g_autofree char *removed = NULL;
	gsize length;

	if (!g_file_get_contents(list, &removed, &length, error))
		return false;
	for (const char *path = removed; path < removed + length; path += strlen(path) + 1)
		if (*path && !remove_within(prefix, path, error))
			return false;
	return file_copy_tree(files, prefix, error);
}
