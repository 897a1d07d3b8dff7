/* The functions of file.h that walk folders. */
#include "sys/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static char **sorted_vector(GPtrArray *names)
{
	g_ptr_array_sort(names, compare_names);
	g_ptr_array_add(names, NULL);
	return (char **)g_ptr_array_free(names, FALSE);
}

char **file_list(const char *folder, GError **error)
{
	DIR *entries = opendir(folder);

	if (!entries) {
		error_set_errno(error, "cannot list %s", folder);
		return NULL;
	}
	GPtrArray *names = g_ptr_array_new();
	for (const struct dirent *entry; (entry = readdir(entries));)
		if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
			g_ptr_array_add(names, g_strdup(entry->d_name));
	closedir(entries);
	return sorted_vector(names);
}

static bool collect_files(const char *root, const char *below, GPtrArray *paths, GError **error)
{
	g_autofree char *folder = g_build_filename(root, below, NULL);
	g_auto(GStrv) names = file_list(folder, error);

	for (char **name = names; name && *name; name++) {
		g_autofree char *relative = g_build_filename(below, *name, NULL);
		g_autofree char *path = g_build_filename(folder, *name, NULL);
		struct stat status;

		if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
			g_ptr_array_add(paths, g_steal_pointer(&relative));
		else if (!collect_files(root, relative, paths, error))
			return false;
	}
	return names != NULL;
}

char **file_list_tree(const char *folder, GError **error)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

	if (!collect_files(folder, "", paths, error))
		return NULL;
	return sorted_vector(g_steal_pointer(&paths));
}

uint64_t file_tree_size(const char *path)
{
	struct stat status;
	uint64_t total = 0;

	if (lstat(path, &status) != 0)
		return 0;
	if (!S_ISDIR(status.st_mode))
		return status.st_size;
	g_auto(GStrv) names = file_list(path, NULL);
	for (char **name = names; name && *name; name++) {
		g_autofree char *child = g_build_filename(path, *name, NULL);

		total += file_tree_size(child);
	}
	return total;
}

bool file_remove_tree(const char *path, GError **error)
{
	struct stat status;

	if (lstat(path, &status) != 0)
		return errno == ENOENT || error_set_errno(error, "cannot remove %s", path);
	if (S_ISDIR(status.st_mode)) {
		if ((status.st_mode & S_IRWXU) != S_IRWXU)
			chmod(path, S_IRWXU);
		g_auto(GStrv) names = file_list(path, NULL);
		for (char **name = names; name && *name; name++) {
			g_autofree char *child = g_build_filename(path, *name, NULL);

			if (!file_remove_tree(child, error))
				return false;
		}
	}
	return unlinkat(AT_FDCWD, path, S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0) == 0 ||
	       errno == ENOENT || error_set_errno(error, "cannot remove %s", path);
}

static bool copy_content(const char *from, const char *to)
{
	g_auto(Fd) in = open(from, O_RDONLY | O_CLOEXEC);
	g_auto(Fd) out = in < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	ssize_t count = -1;

	while (out >= 0 && (count = TEMP_FAILURE_RETRY(sendfile(out, in, NULL, 1 << 30))) > 0)
		continue;
	return count == 0;
}

static bool copy_folder(const char *from, const char *to, GError **error)
{
	struct stat status;

	if (lstat(to, &status) == 0 && !S_ISDIR(status.st_mode))
		unlink(to);
	if (!file_make_folder(to, error))
		return false;
	chmod(to, S_IRWXU);

	g_auto(GStrv) names = file_list(from, error);
	for (char **name = names; name && *name; name++) {
		g_autofree char *source = g_build_filename(from, *name, NULL);
		g_autofree char *target = g_build_filename(to, *name, NULL);

		if (!file_copy_tree(source, target, error))
			return false;
	}
	return names != NULL;
}

static bool copy_leaf(const char *from, const char *to, mode_t mode, GError **error)
{
	if (!S_ISLNK(mode) && !S_ISREG(mode))
		return error_set(error, "cannot copy %s: it is not a file, folder or link", from);
	if (!file_remove_tree(to, error))
		return false;

	g_autofree char *target = S_ISLNK(mode) ? g_file_read_link(from, NULL) : NULL;
	bool copied = target ? symlink(target, to) == 0 : copy_content(from, to);
	return copied || error_set_errno(error, "cannot copy %s to %s", from, to);
}

bool file_copy_tree(const char *from, const char *to, GError **error)
{
	struct stat status;

	if (lstat(from, &status) != 0)
		return error_set_errno(error, "cannot copy %s", from);
	if (S_ISDIR(status.st_mode) ? !copy_folder(from, to, error)
				    : !copy_leaf(from, to, status.st_mode, error))
		return false;

	const struct timespec times[] = {status.st_atim, status.st_mtim};
	if (!S_ISLNK(status.st_mode) && chmod(to, status.st_mode & 0777) != 0)
		return error_set_errno(error, "cannot set the mode of %s", to);
	utimensat(AT_FDCWD, to, times, AT_SYMLINK_NOFOLLOW);
	return true;
}
