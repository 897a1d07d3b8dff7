#include "passes/files.h"

#include "passes/ir.h"
#include "sys/embedded.h"
#include "sys/file.h"

#include <unistd.h>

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

	/* Not synced, as it is scratch. An old file would keep its mode. */
	unlink(path);
	return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE,
					g_str_has_prefix(text, "#!") ? 0777 : 0666, error);
}
