#include "passes/files.h"

#include "passes/ir.h"
#include "sys/embedded.h"
#include "sys/file.h"

#include <sys/stat.h>

enum { LARGEST_FILE = 1 << 30 };

extern const EmbeddedFile passes_scripts[];

const char *files_embedded(const char *name)
{
	const EmbeddedFile *file = passes_scripts;

	while (!g_str_equal(file->name, name))
		file++;
	return file->data;
}

char *files_read(const char *path, GError **error)
{
	return file_read(path, LARGEST_FILE, NULL, error);
}

char *files_read_source(const char *path, GError **error)
{
	g_autofree char *text = files_read(path, error);

	return text ? ir_clean(IR_SOURCE, text) : NULL;
}

bool files_write(const char *folder, const char *name, const char *text, GError **error)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	return file_write_atomic(path, text, strlen(text), error) &&
	       (!g_str_has_prefix(text, "#!") || chmod(path, 0755) == 0 ||
		error_set_errno(error, "cannot make %s executable", path));
}
