#include "job/timed.h"
#include "manifest/manifest.h"
#include "sys/file.h"
#include "sys/interrupt.h"

#include <stdlib.h>
#include <sys/stat.h>

/* A manifest travels by mail, which few servers take above 10 MB. */
enum { LARGEST_CARRIED = 512 << 10, ALL_CARRIED = 3 << 20 };

json_t *manifest_portable_job(const json_t *snapshot)
{
	static const char *const keys[] = {
		"version",    "path",   "folder",      "name", "target", "flags",      "metric",
		"thresholds", "budget", "time_limits", "env",  "ignore", "components", "benchmarks",
	};
	json_t *job = json_object();

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		if (json_object_get(snapshot, keys[i]))
			json_object_set_new(job, keys[i],
					    json_deep_copy(json_object_get(snapshot, keys[i])));
	return job;
}

static bool is_claimed(const json_t *manifest, const char *benchmark)
{
	const json_t *claim;
	size_t i;

	json_array_foreach (json_object_get(manifest, "findings"), i, claim)
		if (g_strcmp0(timed_build_benchmark(json_get_text(claim, "benchmark")),
			      benchmark) == 0)
			return true;
	return false;
}

typedef struct {
	const Job *job;
	json_t *files;
	GHashTable *seen;
	size_t carried;
} Packer;

/* What follows the folder, if the path is in it; else the path. */
static const char *relative_to(const char *folder, const char *path)
{
	size_t length = strlen(folder);

	return g_str_has_prefix(path, folder) && path[length] == '/' ? path + length + 1 : path;
}

static bool is_secret(const Job *job, const struct stat *file)
{
	g_autoptr(GPtrArray) secrets = g_ptr_array_new_with_free_func(g_free);
	struct stat secret;

	job_list_secret_files(job, secrets);
	for (guint i = 0; i < secrets->len; i++)
		if (stat(secrets->pdata[i], &secret) == 0 && secret.st_dev == file->st_dev &&
		    secret.st_ino == file->st_ino)
			return true;
	return false;
}

/* By its own name, or by that of the file to which a link leads. */
static bool is_private(const Job *job, const char *path, const char *absolute)
{
	g_autofree char *folder = realpath(job->folder, NULL);
	g_autofree char *real = realpath(absolute, NULL);

	return !folder || !real || job_patterns_match(job->private_files, path) ||
	       job_patterns_match(job->private_files, relative_to(folder, real));
}

/* Leaves it out if it has changed since the builds read it. */
static void carry_content(Packer *packer, json_t *entry, const char *absolute)
{
	size_t size = 0;
	size_t limit = MIN(LARGEST_CARRIED, ALL_CARRIED - packer->carried);
	g_autofree char *bytes = file_read(absolute, limit, &size, NULL);
	g_autofree char *checksum =
		bytes ? g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)bytes, size)
		      : NULL;

	if (g_strcmp0(checksum, json_get_text(entry, "checksum")) != 0)
		return;
	packer->carried += size;
	if (g_utf8_validate_len(bytes, size, NULL)) {
		json_object_set_new(entry, "text", json_stringn(bytes, size));
	} else {
		g_autofree char *encoded = g_base64_encode((guchar *)bytes, size);

		json_object_set_new(entry, "base64", json_string(encoded));
	}
}

static void add_file(Packer *packer, const char *role, const char *path, const char *checksum)
{
	g_autofree char *absolute = g_canonicalize_filename(path, packer->job->folder);
	struct stat status;

	if (!g_hash_table_add(packer->seen, g_strconcat(role, absolute, NULL)))
		return;

	json_t *entry = json_pack("{s:s,s:o,s:s}", "role", role, "path", json_text(path),
				  "checksum", checksum);
	bool exists = stat(absolute, &status) == 0;

	if (exists && (status.st_mode & S_IXUSR))
		json_object_set_new(entry, "executable", json_true());
	if (exists && !g_path_is_absolute(path) && !is_secret(packer->job, &status) &&
	    !is_private(packer->job, path, absolute))
		carry_content(packer, entry, absolute);
	json_array_append_new(packer->files, entry);
}

static void add_sources(Packer *packer, const JobBuild *build)
{
	for (size_t i = 0; i < build->file_count; i++)
		add_file(packer, "source", build->files[i].path, build->files[i].checksum);
}

static bool add_input_file(Packer *packer, const char *absolute, GError **error)
{
	g_autofree char *checksum = file_checksum(absolute, error);

	if (checksum)
		add_file(packer, "input", relative_to(packer->job->folder, absolute), checksum);
	return checksum && interrupt_check(error);
}

static bool add_input(Packer *packer, const char *input, GError **error)
{
	if (!g_file_test(input, G_FILE_TEST_IS_DIR))
		return add_input_file(packer, input, error);

	g_auto(GStrv) names = file_list_tree(input, error);
	for (char **name = names; name && *name; name++) {
		g_autofree char *path = g_build_filename(input, *name, NULL);

		if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
		    !add_input_file(packer, path, error))
			return false;
	}
	return names != NULL;
}

static bool add_files(json_t *manifest, const Job *job, GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Packer packer = {job, json_object_get(manifest, "files"), seen};

	for (size_t i = 0; i < job->component_count; i++)
		add_sources(&packer, &job->components[i].build);
	for (size_t i = 0; i < job->benchmark_count; i++)
		if (is_claimed(manifest, job->benchmarks[i].name))
			add_sources(&packer, &job->benchmarks[i].build);
	/* Last, so that inputs take only the room that sources leave. */
	for (size_t i = 0; i < job->benchmark_count; i++) {
		if (!is_claimed(manifest, job->benchmarks[i].name))
			continue;
		for (char **input = job->benchmarks[i].spec.inputs; *input; input++)
			if (!add_input(&packer, *input, error))
				return false;
	}
	return true;
}

bool manifest_complete(json_t *manifest, const Job *job, bool with_files, GError **error)
{
	g_autoptr(json_t) snapshot = job_to_json(job);
	json_t *portable = manifest_portable_job(snapshot);
	json_t *benchmarks = json_object_get(portable, "benchmarks");

	for (size_t i = json_array_size(benchmarks); i-- > 0;)
		if (!is_claimed(manifest, json_get_text(json_array_get(benchmarks, i), "name")))
			json_array_remove(benchmarks, i);
	json_object_set_new(manifest, "job", portable);
	json_object_set_new(manifest, "files", json_array());
	return !with_files || add_files(manifest, job, error);
}

bool manifest_save(const json_t *manifest, const char *path, GError **error)
{
	/* Indented, since people are asked to trust what it says. */
	char *text = json_dumps(manifest, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
	g_autofree char *ended = g_strconcat(text, "\n", NULL);

	free(text);
	return file_write_atomic(path, ended, strlen(ended), error);
}
