#include "job/sources.h"

#include "job/mentions.h"
#include "job/value.h"
#include "sys/file.h"

#include <fnmatch.h>
#include <glob.h>
#include <sys/stat.h>

enum { MAX_FILES = 50000, MAX_BYTES = 1 << 30 };

typedef struct {
	const Job *job;
	GPtrArray *written; /* patterns for what the build writes */
	GHashTable *stamps;
	GHashTable *folders; /* already walked, so that links cannot lead in circles */
	uint64_t bytes;
} Finder;

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glob_t, globfree)

bool job_patterns_match(char *const *patterns, const char *path)
{
	g_autofree char *name = g_path_get_basename(path);

	for (; *patterns; patterns++) {
		const char *start = *patterns + (g_str_has_prefix(*patterns, "./") ? 2 : 0);
		g_autofree char *pattern =
			g_strndup(start, strlen(start) - g_str_has_suffix(start, "/"));

		if (fnmatch(pattern, path, FNM_LEADING_DIR) == 0 || fnmatch(pattern, name, 0) == 0)
			return true;
	}
	return false;
}

static bool is_ignored(const Finder *finder, const char *path)
{
	if (job_patterns_match(finder->job->ignore, path))
		return true;
	for (guint i = 0; i < finder->written->len; i++)
		if (fnmatch(finder->written->pdata[i], path, FNM_PATHNAME) == 0)
			return true;
	return false;
}

static bool holds(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* What a folder of sources may also hold, that no build is likely to read. */
static bool is_bystander(const Job *job, const char *absolute, const char *name)
{
	if (name[0] == '.' || g_str_has_suffix(name, "~") || g_str_has_suffix(name, ".log") ||
	    g_str_equal(name, "__pycache__") || g_str_equal(absolute, job->path))
		return true;
	for (size_t i = 0; i < job->benchmark_count; i++)
		if (g_strv_contains((const char *const *)job->benchmarks[i].spec.inputs, absolute))
			return true;
	return false;
}

static bool add_path(Finder *finder, const char *spelling, GError **error);

static bool add_folder(Finder *finder, const char *path, const char *absolute, GError **error)
{
	if (holds(absolute, "bisect.db") || holds(absolute, "CACHEDIR.TAG"))
		return true;

	g_auto(GStrv) names = file_list(absolute, error);
	if (!names)
		return false;
	for (char **name = names; *name; name++) {
		g_autofree char *child = g_build_filename(path, *name, NULL);
		g_autofree char *absolute_child = g_build_filename(absolute, *name, NULL);

		if (!is_bystander(finder->job, absolute_child, *name) &&
		    !add_path(finder, child, error))
			return false;
	}
	return true;
}

/* The shortest spelling, so that one file has one name. */
static const char *shorten(const char *folder, const char *path, const char *absolute)
{
	size_t length = strlen(folder);

	if (g_str_has_prefix(absolute, folder) && absolute[length] == '/')
		return absolute + length + 1;
	return *path == '~' ? absolute : path;
}

static bool add_path(Finder *finder, const char *spelling, GError **error)
{
	g_autofree char *absolute = value_path(spelling, finder->job->folder);
	const char *path = shorten(finder->job->folder, spelling, absolute);
	struct stat status;

	if (is_ignored(finder, path) || stat(absolute, &status) != 0)
		return true;
	if (S_ISDIR(status.st_mode)) {
		char *key = g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev,
					    (uintmax_t)status.st_ino);

		return !g_hash_table_add(finder->folders, key) ||
		       add_folder(finder, path, absolute, error);
	}
	if (!S_ISREG(status.st_mode))
		return true;
	if (!g_utf8_validate(path, -1, NULL))
		return error_set(error, "the name of the source %s is not UTF-8; rename it", path);

	char *stamp = g_strdup_printf("%jd %jd.%ld", (intmax_t)status.st_size,
				      (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
	if (g_hash_table_insert(finder->stamps, g_strdup(path), stamp))
		finder->bytes += status.st_size;
	if (g_hash_table_size(finder->stamps) > MAX_FILES || finder->bytes > MAX_BYTES)
		return error_set(error,
				 "its sources pass %d files or %d GiB at %s; list what is not a "
				 "source under \"ignore\" or \"inputs\"",
				 MAX_FILES, MAX_BYTES >> 30, path);
	return true;
}

/* Gives paths that are spelled as the pattern is: relative to `folder` or absolute. */
static GPtrArray *expand(const char *folder, const char *pattern)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GString) full = g_string_new(NULL);
	bool relative = *pattern != '/' && !g_str_has_prefix(pattern, "~/");
	g_auto(glob_t) found = {0};

	for (const char *c = folder; relative && *c; c++)
		g_string_append_printf(full, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
	g_string_append_printf(full, "%s%s", relative ? "/" : "", pattern);
	if (glob(full->str, GLOB_TILDE, NULL, &found) == 0)
		for (size_t i = 0; i < found.gl_pathc; i++)
			g_ptr_array_add(paths, g_strdup(found.gl_pathv[i] +
							(relative ? strlen(folder) + 1 : 0)));
	return paths;
}

static bool add_listed(Finder *finder, const char *pattern, GError **error)
{
	g_autoptr(GPtrArray) paths = expand(finder->job->folder, pattern);

	if (paths->len == 0)
		return error_set(error, "sources: nothing matches \"%s\" in %s", pattern,
				 finder->job->folder);
	for (guint i = 0; i < paths->len; i++)
		if (!add_path(finder, paths->pdata[i], error))
			return false;
	return true;
}

static bool covers_job_folder(const Job *job, const char *path)
{
	g_autofree char *absolute = value_path(path, job->folder);
	size_t length = strlen(absolute);

	return length == 1 || (g_str_has_prefix(job->folder, absolute) &&
			       (job->folder[length] == '/' || job->folder[length] == '\0'));
}

/* Takes the longest start of the mention that ends between two words and names something. */
static bool add_mentioned(Finder *finder, const char *mention, GError **error)
{
	for (size_t length = strlen(mention); length > 0; length--) {
		if (!strchr(" \t\n:;,'\"&|<>)", mention[length]))
			continue;

		g_autofree char *pattern = g_strndup(mention, length);
		if (!pattern[strspn(pattern, "*/.")])
			return true;

		g_autoptr(GPtrArray) paths = expand(finder->job->folder, pattern);
		for (guint i = 0; i < paths->len; i++)
			if (!covers_job_folder(finder->job, paths->pdata[i]) &&
			    !add_path(finder, paths->pdata[i], error))
				return false;
		if (paths->len > 0)
			break;
	}
	return true;
}

GHashTable *sources_find(const Job *job, const JobBuild *build, const char *benchmark,
			 GError **error)
{
	g_autoptr(GPtrArray) read = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) stamps =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GHashTable) folders =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Finder finder = {job, written, stamps, folders};

	mentions_find(build->command, benchmark, read, written);
	for (char **setting = job->env; *setting; setting++)
		mentions_find(*setting, benchmark, read, written);
	for (char **setting = build->env; *setting; setting++)
		mentions_find(*setting, benchmark, read, written);

	for (char **pattern = build->sources; *pattern; pattern++)
		if (!add_listed(&finder, *pattern, error))
			return NULL;
	for (guint i = 0; i < read->len; i++)
		if (!add_mentioned(&finder, read->pdata[i], error))
			return NULL;
	return g_steal_pointer(&stamps);
}
