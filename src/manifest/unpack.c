/*
 * The first machine's tree is laid out again under a root, so that a path such as ../suite/main.c
 * leads where it did, and none leads out of the root.
 */
#include "manifest/manifest.h"
#include "sys/file.h"
#include "sys/interrupt.h"
#include "sys/log.h"

#include <stdlib.h>
#include <sys/stat.h>

static char *place_under(const char *root, const char *path, const char *folder)
{
	g_autofree char *absolute = g_canonicalize_filename(path, folder);

	return g_build_filename(root, absolute, NULL);
}

static bool has_checksum(const char *path, const char *expected)
{
	g_autofree char *checksum =
		g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_checksum(path, NULL) : NULL;

	return g_strcmp0(checksum, expected) == 0;
}

/* Under each folder, by every ending of its first path: suite/data/in.txt, data/in.txt, in.txt. */
static GPtrArray *list_places(const char *original, const char *const *folders)
{
	GPtrArray *places = g_ptr_array_new_with_free_func(g_free);

	for (; *folders; folders++)
		for (const char *end = original; end; end = strchr(end + 1, '/'))
			g_ptr_array_add(places, g_build_filename(*folders, end, NULL));
	g_ptr_array_add(places, g_strdup(original));
	return places;
}

static bool copy_own(const ManifestFile *file, const char *original, const char *const *folders,
		     const char *target, GError **error)
{
	g_autoptr(GPtrArray) places = list_places(original, folders);
	const char *different = NULL;

	for (guint i = 0; i < places->len; i++) {
		g_autofree char *real = realpath(places->pdata[i], NULL);

		if (real && has_checksum(real, file->checksum))
			return file_copy_tree(real, target, error);
		if (real && !different)
			different = places->pdata[i];
	}
	if (different)
		return error_set(error, "%s is not the file that was measured, whose SHA-256 is %s",
				 different, file->checksum);
	return error_set(error,
			 "the manifest does not carry %s, which is large or private (SHA-256 %s); "
			 "name a folder that holds your copy with --files",
			 file->path, file->checksum);
}

static bool write_carried(const ManifestFile *file, const char *target, GError **error)
{
	gsize size = 0;
	const void *data = g_bytes_get_data(file->content, &size);

	if (!file_write_atomic(target, size ? data : "", size, error))
		return false;
	return !file->is_executable || chmod(target, 0755) == 0 ||
	       error_set_errno(error, "cannot make %s executable", target);
}

static bool unpack_file(const ManifestFile *file, const char *first_folder, const char *root,
			const char *const *folders, GError **error)
{
	g_autofree char *original = g_canonicalize_filename(file->path, first_folder);
	g_autofree char *target = g_build_filename(root, original, NULL);
	g_autofree char *parent = g_path_get_dirname(target);

	if (has_checksum(target, file->checksum))
		return true;
	if (!interrupt_check(error) || !file_make_folder(parent, error))
		return false;
	return file->content ? write_carried(file, target, error)
			     : copy_own(file, original, folders, target, error);
}

static void move_under(const char *root, char **path)
{
	g_autofree char *first = *path;

	*path = place_under(root, first, "/");
}

bool manifest_unpack(Manifest *manifest, const char *root, const char *const *folders,
		     GError **error)
{
	Job *job = manifest->job;
	const char *unmatched = NULL;
	size_t unmatched_count = 0;

	for (const ManifestFile *file = manifest->files;
	     file && file < manifest->files + manifest->file_count; file++) {
		/* Commands name such a source by its own path, so no copy would be read. */
		bool stays = !file->is_input && g_path_is_absolute(file->path);

		if (!stays && !unpack_file(file, job->folder, root, folders, error))
			return false;
		if (stays && !has_checksum(file->path, file->checksum) && !unmatched_count++)
			unmatched = file->path;
	}
	if (unmatched)
		log_warning(
			"sources outside the job's folder are missing here or differ from those "
			"measured: %s and %zu more",
			unmatched, unmatched_count - 1);
	move_under(root, &job->folder);
	move_under(root, &job->path);
	for (size_t i = 0; i < job->benchmark_count; i++)
		for (char **input = job->benchmarks[i].spec.inputs; *input; input++)
			move_under(root, input);
	return file_make_folder(job->folder, error);
}
