#include "code/references.h"

#include <limits.h>

/* What ends a path in a command or a list. */
#define DELIMITERS " \t\r\n:;,\"'`()<>|&"

/* `start` begins with the root, which may itself hold delimiters. */
static char *take_path(const char *start, const char *end, size_t root_length)
{
	const char *at = start + root_length;

	while (at < end && at - start < PATH_MAX && *at && !strchr(DELIMITERS "%$*", *at))
		at++;
	/* Of a name that is completed at run time, only the folder is known. */
	if (at < end && *at && strchr("%$*", *at))
		while (at > start + root_length && *at != '/')
			at--;
	return g_strndup(start, at - start);
}

static void find_paths(GPtrArray *paths, const char *bytes, size_t size, const char *root,
		       const char *not_after)
{
	const char *end = bytes + size;
	size_t length = strlen(root);

	for (const char *at = bytes; (at = memmem(at, end - at, root, length)); at += length)
		if (at == bytes || !at[-1] || !strchr(not_after, at[-1]))
			g_ptr_array_add(paths, take_path(at, end, length));
}

GPtrArray *references_in_program(const ElfFile *file, const char *root)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	for (size_t i = 0; i < file->segment_count; i++) {
		const ElfSegment *segment = &file->segments[i];

		if (segment->type == PT_LOAD && segment->bytes)
			find_paths(paths, (const char *)segment->bytes, segment->file_size, root,
				   " ='\"");
	}
	return paths;
}

GPtrArray *references_in_script(const char *text, const char *root)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

	for (char **line = lines; *line; line++)
		if (*g_strchug(*line) != '#' || (line == lines && (*line)[1] == '!'))
			find_paths(paths, *line, strlen(*line), root, "");
	return paths;
}

/* The strings of the dynamic section's entries with one tag. */
static GPtrArray *dynamic_strings(const ElfFile *file, uint64_t tag)
{
	GPtrArray *strings = g_ptr_array_new();
	const ElfSection *table = elf_file_section(file, ".dynamic");
	size_t size = ELF_SIZE(file, Dyn);

	for (size_t at = 0; table && table->bytes && at + size <= table->size; at += size)
		if (ELF_FIELD(file, table->bytes + at, Dyn, d_tag) == tag)
			g_ptr_array_add(strings,
					(char *)elf_section_string(
						elf_file_section_at(file, table->link),
						ELF_FIELD(file, table->bytes + at, Dyn, d_un)));
	return strings;
}

static char *find_library(const char *name, const char *run_path, const char *origin,
			  ReferenceExists *exists, void *data)
{
	g_autoptr(GString) expanded = g_string_new(run_path);

	if (*name == '/')
		return g_strdup(name);
	g_string_replace(expanded, "${ORIGIN}", origin, 0);
	g_string_replace(expanded, "$ORIGIN", origin, 0);

	g_auto(GStrv) folders = g_strsplit(expanded->str, ":", -1);
	for (char **folder = folders; *folder; folder++) {
		g_autofree char *absolute = g_canonicalize_filename(*folder, origin);
		g_autofree char *path = g_build_filename(absolute, name, NULL);

		if (exists(path, data))
			return g_steal_pointer(&path);
	}
	return NULL;
}

GPtrArray *references_of_loader(const ElfFile *file, const char *path, bool has_library_path,
				ReferenceExists *exists, void *data)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) needed = dynamic_strings(file, DT_NEEDED);
	g_autoptr(GPtrArray) old = dynamic_strings(file, DT_RPATH);
	g_autoptr(GPtrArray) new = dynamic_strings(file, DT_RUNPATH);
	g_autofree char *origin = g_path_get_dirname(path);
	const char *run_path = old->len ? old->pdata[0] : "";

	if (new->len)
		run_path = has_library_path ? "" : new->pdata[0];
	for (size_t i = 0; i < file->segment_count; i++)
		if (file->segments[i].type == PT_INTERP && file->segments[i].bytes)
			g_ptr_array_add(paths,
					g_strndup((const char *)file->segments[i].bytes,
						  MIN(file->segments[i].file_size, PATH_MAX)));
	for (unsigned i = 0; i < needed->len; i++) {
		char *library = find_library(needed->pdata[i], run_path, origin, exists, data);

		if (library)
			g_ptr_array_add(paths, library);
	}
	return paths;
}
