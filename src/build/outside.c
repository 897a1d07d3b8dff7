#include "build/outside.h"

#include "code/references.h"
#include "state/paths.h"

#include <limits.h>

#define LIST_NAME ".bisect-outside"
#define PAYLOAD_ROOT "/$payload"

enum { SCRIPT_LIMIT = 1 << 20 };

typedef struct {
	const BuildSlot *slot;
	const char *folder;
	char **names;      /* of the payload's files */
	bool is_sampled;   /* so each ELF file that a run loads is seen */
	GString *commands; /* the benchmark's own, and the scripts that they lead to */
	GHashTable *seen;  /* paths that were considered for the list */
	GString *list;
	char *first; /* the first that is listed */
	char *data;  /* the first file of data that a program names */
} Scan;

/* From a path as builds see it to ours, without links. NULL unless it is there, and shared. */
static char *find_shared(const Scan *scan, const char *path)
{
	size_t length = strlen(scan->slot->visible);
	bool in_slot = g_str_has_prefix(path, scan->slot->visible) && strchr("/", path[length]);
	g_autofree char *ours =
		in_slot ? build_slot_path(scan->slot, path + length) : g_strdup(path);
	char real[PATH_MAX];

	return realpath(ours, real) && state_holds_builds_at(scan->slot->state, real)
		       ? g_strdup(real)
		       : NULL;
}

static bool exists(const char *path, void *data)
{
	const Scan *scan = data;
	g_autofree char *own =
		g_str_has_prefix(path, PAYLOAD_ROOT)
			? g_build_filename(scan->folder, path + strlen(PAYLOAD_ROOT), NULL)
			: NULL;
	g_autofree char *shared = find_shared(scan, path);

	return shared || g_file_test(own ? own : path, G_FILE_TEST_EXISTS);
}

static bool refuse(const char *who, const char *path, GError **error)
{
	return error_set(error,
			 "%s uses %s, which is outside the payload and may be any "
			 "commit's; " STATE_OUTSIDE_REMEDY,
			 who, path);
}

static ElfFile *open_program(const char *path)
{
	g_autoptr(ElfFile) file = elf_file_open(path);

	return file && (file->type == ET_EXEC || file->type == ET_DYN) ? g_steal_pointer(&file)
								       : NULL;
}

static bool is_program(const char *path)
{
	g_autoptr(ElfFile) file = open_program(path);

	return file != NULL;
}

static bool has_extension(const char *path, const char *const *extensions)
{
	const char *dot = strrchr(path, '.');

	return dot && g_strv_contains(extensions, dot + 1);
}

/* NULL unless the file is a script. */
static char *read_script(const char *path)
{
	static const char *const scripts[] = {"sh",  "bash", "py",  "pl", "rb",
					      "lua", "js",   "tcl", NULL};
	size_t size = 0;
	g_autofree char *text = g_file_test(path, G_FILE_TEST_IS_REGULAR)
					? file_read(path, SCRIPT_LIMIT, &size, NULL)
					: NULL;

	if (!text || strlen(text) != size)
		return NULL;
	return g_str_has_prefix(text, "#!") || has_extension(path, scripts) ||
			       g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)
		       ? g_steal_pointer(&text)
		       : NULL;
}

static bool has_copy(const Scan *scan, const char *path, const char *checksum)
{
	g_autofree char *base = g_path_get_basename(path);

	for (char **name = scan->names; *name; name++) {
		const char *slash = strrchr(*name, '/');

		if (!g_str_equal(slash ? slash + 1 : *name, base))
			continue;

		g_autofree char *copy = g_build_filename(scan->folder, *name, NULL);
		g_autofree char *other = is_program(copy) ? file_checksum(copy, NULL) : NULL;
		if (g_strcmp0(other, checksum) == 0)
			return true;
	}
	return false;
}

/* With a copy of it, the payload differs already whenever it does. */
static void list_program(Scan *scan, const char *path)
{
	if (!g_hash_table_add(scan->seen, g_strdup(path)) || !is_program(path))
		return;

	g_autofree char *checksum = file_checksum(path, NULL);
	g_autofree char *base = g_path_get_basename(path);
	if (!checksum || has_copy(scan, path, checksum))
		return;
	/* Not the whole path, which differs from builder to builder. */
	g_string_append_printf(scan->list, "%s  %s\n", checksum, base);
	if (!scan->first)
		scan->first = g_strdup(path);
}

static void list_folder(Scan *scan, const char *folder, bool whole_tree)
{
	g_auto(GStrv) names = whole_tree ? file_list_tree(folder, NULL) : file_list(folder, NULL);

	for (char **name = names; name && *name; name++) {
		g_autofree char *path = g_build_filename(folder, *name, NULL);

		list_program(scan, path);
	}
}

/* A script may put any path together from a folder, and no run shows the data that it reads. */
static bool check_script(Scan *scan, const char *who, const char *text, GError **error)
{
	g_autoptr(GPtrArray) paths = references_in_script(text, scan->slot->state);

	g_string_append_printf(scan->commands, "%s\n", text);
	for (unsigned i = 0; i < paths->len; i++) {
		g_autofree char *shared = find_shared(scan, paths->pdata[i]);

		if (!shared)
			continue;
		if (!scan->is_sampled || !g_file_test(shared, G_FILE_TEST_IS_DIR))
			return refuse(who, paths->pdata[i], error);
		list_folder(scan, shared, true);
	}
	return true;
}

static bool is_named(const char *commands, const char *name)
{
	const char *slash = strrchr(name, '/'), *base = slash ? slash + 1 : name;

	for (const char *at = commands; (at = strstr(at, base)); at++)
		if ((at == commands || strchr(" \t\n/<=;&|(\"'", at[-1])) &&
		    strchr(" \t\n;&|)\"'", at[strlen(base)]))
			return true;
	return false;
}

/* Only scripts that the commands lead to: the files of a build system name the prefix too. */
static bool check_scripts(Scan *scan, GError **error)
{
	g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);

	for (size_t known = 0; known < scan->commands->len;) {
		g_autofree char *fresh = g_strdup(scan->commands->str + known);

		known = scan->commands->len;
		for (char **name = scan->names; *name; name++) {
			if (!is_named(fresh, *name) || !g_hash_table_add(done, *name))
				continue;

			g_autofree char *path = g_build_filename(scan->folder, *name, NULL);
			g_autofree char *text = read_script(path);
			if (text && !check_script(scan, *name, text, error))
				return false;
		}
	}
	return true;
}

static bool check_loader(Scan *scan, const char *name, const ElfFile *file, GError **error)
{
	/* Under a root of its own, so that $ORIGIN differs from the folder of the build. */
	g_autofree char *path = g_build_filename(PAYLOAD_ROOT, name, NULL);
	g_autoptr(GPtrArray) loaded = references_of_loader(
		file, path, strstr(scan->commands->str, "LD_LIBRARY_PATH=") != NULL, exists, scan);

	for (unsigned i = 0; i < loaded->len; i++) {
		g_autofree char *shared = find_shared(scan, loaded->pdata[i]);

		if (shared)
			return refuse(name, loaded->pdata[i], error);
	}
	return true;
}

/* Whether a program that names this file is likely to run it without a run showing that. */
static bool would_go_unseen(const Scan *scan, const char *name, const char *path)
{
	g_autofree char *own = g_path_get_basename(name), *other = g_path_get_basename(path);

	if (is_program(path))
		return !scan->is_sampled && !g_str_equal(own, other);

	g_autofree char *text = read_script(path);
	return text && g_str_has_prefix(text, "#!");
}

/* Assertions and tables of lines name the sources, which no run reads. */
static bool is_data(const char *path)
{
	static const char *const sources[] = {"c",   "cc",  "cpp", "cxx", "h",   "hh",
					      "hpp", "hxx", "inc", "inl", "def", "tcc",
					      "s",   "S",   "go",  "rs",  "f90", NULL};

	return !is_program(path) && !has_extension(path, sources) && !strstr(path, "/include/");
}

static bool check_program(Scan *scan, const char *name, const ElfFile *file, GError **error)
{
	g_autoptr(GPtrArray) paths = references_in_program(file, scan->slot->state);

	if (paths->len && !scan->is_sampled && !check_loader(scan, name, file, error))
		return false;
	for (unsigned i = 0; i < paths->len; i++) {
		g_autofree char *shared = find_shared(scan, paths->pdata[i]);

		if (!shared)
			continue;
		if (g_file_test(shared, G_FILE_TEST_IS_DIR))
			list_folder(scan, shared, false);
		else if (would_go_unseen(scan, name, shared))
			return refuse(name, paths->pdata[i], error);
		else if (!is_data(shared))
			list_program(scan, shared);
		else if (!scan->data)
			scan->data = g_steal_pointer(&shared);
	}
	return true;
}

static bool check_file(Scan *scan, const char *name, GError **error)
{
	g_autofree char *path = g_build_filename(scan->folder, name, NULL);
	g_autofree char *link = g_file_read_link(path, NULL);

	if (link) {
		g_autofree char *shared = *link == '/' ? find_shared(scan, link) : NULL;

		return !shared || refuse(name, link, error);
	}

	g_autoptr(ElfFile) file = open_program(path);
	return !file || check_program(scan, name, file, error);
}

static bool check_all(Scan *scan, const RunSpec *spec, GError **error)
{
	char **const lists[] = {spec->run, spec->env};

	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		for (char **text = lists[i]; text && *text; text++)
			if (!check_script(scan, "the benchmark", *text, error))
				return false;
	if (!check_scripts(scan, error))
		return false;
	for (char **name = scan->names; *name; name++)
		if (!check_file(scan, *name, error))
			return false;
	return true;
}

bool build_check_outside(const BuildSlot *slot, const RunSpec *spec, const char *folder,
			 char **warning, GError **error)
{
	g_auto(GStrv) names = file_list_tree(folder, error);
	g_autoptr(GString) commands = g_string_new(NULL), list = g_string_new(NULL);
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *path = g_build_filename(folder, LIST_NAME, NULL);
	Scan scan = {slot, folder, names, !spec->profile, commands, seen, list};
	bool passed = names && check_all(&scan, spec, error);
	g_autofree char *first = scan.first, *data = scan.data;

	if (passed && first && spec->profile)
		*warning = g_strdup_printf(
			"a payload names the folder of %s, and runs that bring their own "
			"profile do not show whether they load it; if they "
			"do, " STATE_OUTSIDE_REMEDY,
			first);
	else if (passed && data)
		*warning = g_strdup_printf(
			"a payload names %s, which may be any commit's, so a "
			"change to it goes unseen; if the runs read it, " STATE_OUTSIDE_REMEDY,
			data);
	return passed && (!first || file_write_atomic(path, list->str, list->len, error));
}
