#include "code/origin.h"

#include "code/source.h"
#include "sys/file.h"
#include "sys/text.h"

#include <sys/stat.h>

#define SOURCE_SIZE_LIMIT (16u << 20)
#define TEXT_LIMIT 200 /* characters */

struct Origins {
	SourceIndex *index;
	struct timespec built;
	GHashTable *files; /* path to lines, or to NULL */
};

static void free_lines(void *lines)
{
	g_strfreev(lines);
}

Origins *origins_open(const char *program)
{
	struct stat status;
	SourceIndex *index = stat(program, &status) == 0 ? source_index_open(program) : NULL;

	if (!index)
		return NULL;

	Origins *origins = g_new(Origins, 1);
	*origins = (Origins){index, status.st_mtim,
			     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_lines)};
	return origins;
}

void origins_free(Origins *origins)
{
	source_index_free(origins->index);
	g_hash_table_unref(origins->files);
	g_free(origins);
}

static bool is_later(struct timespec a, struct timespec b)
{
	return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* All commits are built in one place, so a newer file there may be another commit's. */
static char **read_lines(const Origins *origins, const char *path)
{
	struct stat status;
	size_t size;

	if (!g_path_is_absolute(path) || stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
	    !status.st_size || is_later(status.st_mtim, origins->built))
		return NULL;

	g_autofree char *bytes = file_read(path, SOURCE_SIZE_LIMIT, &size, NULL);
	g_autofree char *text = bytes ? text_decode(bytes, size, NULL) : NULL;
	return text ? g_strsplit(text, "\n", -1) : NULL;
}

static const char *source_text(Origins *origins, const SourceFrame *frame)
{
	if (!g_hash_table_contains(origins->files, frame->file))
		g_hash_table_insert(origins->files, g_strdup(frame->file),
				    read_lines(origins, frame->file));

	char **lines = g_hash_table_lookup(origins->files, frame->file);
	if (!lines || frame->line > g_strv_length(lines))
		return NULL;
	return g_strstrip(lines[frame->line - 1]);
}

static void set_text(json_t *object, const char *key, const char *text)
{
	g_autofree char *clean = text ? text_clean_line(text, TEXT_LIMIT) : NULL;

	if (clean)
		json_object_set_new(object, key, json_text(clean));
}

static bool set_place(json_t *object, const SourceFrame *frame)
{
	if (!frame->file || !frame->line)
		return false;

	g_autofree char *name = g_path_get_basename(frame->file);
	set_text(object, "file", name);
	json_object_set_new(object, "line", json_integer(frame->line));
	return true;
}

void origins_describe(Origins *origins, uint64_t address, json_t *line)
{
	g_autoptr(GArray) array = source_index_frames(origins ? origins->index : NULL, address);
	const SourceFrame *frames = (void *)array->data;

	if (origins && array->len && set_place(line, &frames[0]))
		set_text(line, "source", source_text(origins, &frames[0]));
	if (array->len < 2)
		return;

	json_t *inlined = json_array();
	for (size_t i = 1; i < array->len; i++) {
		json_t *call = json_object();

		set_text(call, "function", frames[i - 1].function ? frames[i - 1].function : "?");
		set_place(call, &frames[i]);
		json_array_append_new(inlined, call);
	}
	json_object_set_new(line, "inlined", inlined);
}
