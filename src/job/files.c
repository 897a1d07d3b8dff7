#include "job/files.h"

#include "job/relocate.h"
#include "job/syntax.h"
#include "job/value.h"

#include <stdlib.h>

/* What a container that no file holds was made from. */
typedef struct {
	json_t *made;
	const json_t *base, *over; /* `over` is NULL for a copy */
} Blend;

struct JobFiles {
	GPtrArray *files;
	GHashTable *owners; /* each object and list of a file -> its JobFile */
	GHashTable *blends; /* Blend.made -> Blend */
	json_t *document;
	char *folder;
};

static void file_free(void *data)
{
	JobFile *file = data;

	g_free(file->path);
	g_free(file->folder);
	g_free(file->text);
	json_decref(file->document);
	g_free(file);
}

static void blend_free(void *blend)
{
	json_decref(((Blend *)blend)->made);
	g_free(blend);
}

void job_files_free(JobFiles *files)
{
	g_hash_table_unref(files->blends);
	g_hash_table_unref(files->owners);
	g_ptr_array_unref(files->files);
	g_free(files->folder);
	g_free(files);
}

static json_t *keep_blend(JobFiles *files, Blend blend)
{
	g_hash_table_insert(files->blends, blend.made, g_memdup2(&blend, sizeof blend));
	return blend.made;
}

json_t *job_files_copy(JobFiles *files, const json_t *container)
{
	return keep_blend(files, (Blend){json_copy((json_t *)container), container});
}

typedef enum { IN_FILE, IN_MATRIX, IN_MEMBER, ELSEWHERE } Scope;

static Scope scope_of(Scope outer, const char *key)
{
	if (outer == IN_FILE)
		return g_str_equal(key, "matrix") ? IN_MATRIX : ELSEWHERE;
	return outer == IN_MATRIX ? IN_MEMBER : outer;
}

/* In a member of a matrix, a null that finds nothing to remove is meant for the job's own key. */
static json_t *merge(JobFiles *files, const json_t *base, const json_t *over, Scope scope)
{
	json_t *merged = json_is_object(base) ? json_copy((json_t *)base) : json_object(), *value;
	const char *key;

	json_object_foreach ((json_t *)over, key, value) {
		const json_t *old = json_object_get(base, key);

		if (json_is_null(value) && (scope != IN_MEMBER || (old && !json_is_null(old))))
			json_object_del(merged, key);
		else if (json_is_object(value))
			json_object_set(merged, key,
					merge(files, old, value, scope_of(scope, key)));
		else
			json_object_set(merged, key, value);
	}
	return keep_blend(files, (Blend){merged, base, over});
}

json_t *job_files_merge(JobFiles *files, const json_t *base, const json_t *over)
{
	return merge(files, base, over, ELSEWHERE);
}

/* The container, in some file, that gave a child; or NULL, as for a default. */
static const json_t *find_giver(const JobFiles *files, const json_t *container, const char *key)
{
	for (const Blend *blend; (blend = g_hash_table_lookup(files->blends, container));)
		container = key && json_object_get(blend->over, key) ? blend->over : blend->base;
	if (key && !json_object_get(container, key))
		return NULL;
	return g_hash_table_contains(files->owners, container) ? container : NULL;
}

/* Moves up to the nearest place that a file gave, and returns its container there. */
static const json_t *find_given(const JobFiles *files, const Place **place)
{
	for (; (*place)->parent; *place = (*place)->parent) {
		const json_t *giver = find_giver(files, (*place)->parent->value, (*place)->key);

		if (giver)
			return giver;
	}
	return NULL;
}

const JobFile *job_files_owner(const JobFiles *files, const Place *place)
{
	const json_t *giver = find_given(files, &place);

	return giver ? g_hash_table_lookup(files->owners, giver) : files->files->pdata[0];
}

static JobOrigin origin_at(const JobFile *file, const Place *place)
{
	return (JobOrigin){file, place_position(place, file->text), place_describe(place)};
}

/* Looks for `giver` at and below `at`, and gives the origin of its child that `child` names. */
static bool search(const Place *at, const json_t *giver, const Place *child, JobOrigin *origin)
{
	size_t ordinal = 0;
	const char *key;
	json_t *value;

	if (at->value == giver) {
		Place found = child->key ? place_member(at, child->key)
					 : place_element(at, child->ordinal);

		*origin = origin_at(origin->file, &found);
		return true;
	}
	json_object_foreach ((json_t *)at->value, key, value)
		if (search(&(Place){at, value, key, ordinal++}, giver, child, origin))
			return true;
	json_array_foreach (at->value, ordinal, value)
		if (search(&(Place){at, value, NULL, ordinal}, giver, child, origin))
			return true;
	return false;
}

JobOrigin job_files_trace(const JobFiles *files, const Place *place)
{
	JobOrigin origin = {job_files_owner(files, place)};
	const Place top = {.value = origin.file->document};
	const json_t *giver = find_given(files, &place);

	return giver && search(&top, giver, place, &origin) ? origin : origin_at(origin.file, &top);
}

static void note_owner(JobFiles *files, JobFile *file, json_t *container)
{
	size_t index;
	const char *key;
	json_t *value;

	if (json_is_object(container) || json_is_array(container))
		g_hash_table_insert(files->owners, container, file);
	json_object_foreach (container, key, value)
		note_owner(files, file, value);
	json_array_foreach (container, index, value)
		note_owner(files, file, value);
}

static JobFile *add_file(JobFiles *files, const char *path, GError **error)
{
	JobFile *file = g_new0(JobFile, 1);
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);

	*file = (JobFile){g_strdup(path), g_path_get_dirname(absolute), .index = files->files->len};
	g_ptr_array_add(files->files, file);
	file->document = syntax_parse_file(path, &file->text, error);
	if (!file->document)
		return NULL;
	note_owner(files, file, file->document);
	return file;
}

static bool is_read_already(const JobFiles *files, const char *path)
{
	g_autofree char *real = realpath(path, NULL);

	for (unsigned i = 0; real && i < files->files->len; i++) {
		g_autofree char *other = realpath(((JobFile *)files->files->pdata[i])->path, NULL);

		if (g_strcmp0(real, other) == 0)
			return true;
	}
	return false;
}

static JobFile *add_base(JobFiles *files, const JobFile *file, GError **error)
{
	const Place top = {.value = file->document}, place = place_member(&top, "extends");
	const char *name = json_string_value(place.value);
	g_autofree char *path = name && *name ? value_path(name, file->folder) : NULL;
	JobFile *base = NULL;

	if (!path || value_check_line(name))
		error_set(error, "must be the path of one job file");
	else if (is_read_already(files, path))
		error_set(error, "%s leads back to this file", path);
	else if (files->files->len == JOB_MAX_FILES)
		error_set(error, "more than %d files extend each other", JOB_MAX_FILES);
	else
		base = add_file(files, path, error);
	if (base && !json_is_object(base->document))
		error_set(error, "%s must hold an object, in { }", path);
	else if (base)
		return base;

	Position position = place_position(&place, file->text);
	error_prefix(error, "%s:%u:%u: extends", file->path, position.line, position.column);
	return NULL;
}

static const JobFile *find_home(const JobFiles *files)
{
	for (unsigned i = 0; i < files->files->len; i++) {
		const JobFile *file = files->files->pdata[i];

		if (json_object_get(file->document, "components"))
			return file;
	}
	return files->files->pdata[0];
}

/* A build has one $BISECT_JOB_DIR, so what files elsewhere say is put in terms of that. */
static bool settle_folder(JobFiles *files, GError **error)
{
	const JobFile *home = find_home(files);
	g_autofree char *real_home = realpath(home->folder, NULL);
	bool moved = false;

	for (unsigned i = 0; i < files->files->len && real_home; i++) {
		JobFile *file = files->files->pdata[i];
		g_autofree char *real = realpath(file->folder, NULL);

		if (!real || g_str_equal(real, real_home))
			continue;
		if (!relocate_document(file->document, real, real_home, error))
			return error_prefix(error, "%s", file->path);
		moved = true;
	}
	/* The way to another folder may hold "..", which must not cross a link. */
	files->folder = g_strdup(moved ? real_home : home->folder);
	return true;
}

JobFiles *job_files_read(const char *path, bool may_extend, GError **error)
{
	g_autoptr(JobFiles) files = g_new0(JobFiles, 1);

	files->files = g_ptr_array_new_with_free_func(file_free);
	files->owners = g_hash_table_new(NULL, NULL);
	files->blends = g_hash_table_new_full(NULL, NULL, NULL, blend_free);

	const JobFile *file = add_file(files, path, error);
	while (file && may_extend && json_object_get(file->document, "extends"))
		file = add_base(files, file, error);
	if (!file || !settle_folder(files, error))
		return NULL;
	files->document = file->document;
	for (unsigned i = file->index; i-- > 0;)
		files->document = merge(files, files->document,
					((JobFile *)files->files->pdata[i])->document, IN_FILE);
	return g_steal_pointer(&files);
}

json_t *job_files_document(const JobFiles *files)
{
	return files->document;
}

const char *job_files_folder(const JobFiles *files)
{
	return files->folder;
}
