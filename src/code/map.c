#include "code/map.h"

#include "code/fingerprint.h"
#include "code/name.h"
#include "code/program.h"

#include <stdlib.h>

#define PAGE_SIZE 4096

static int compare_functions(const void *a, const void *b)
{
	return strcmp(((const CodeFunction *)a)->name, ((const CodeFunction *)b)->name);
}

static void read_functions(CodeObject *object, const Image *image, GStringChunk *strings)
{
	g_autoptr(GHashTable) groups = fingerprint_group_parts(image);
	GHashTableIter iterator;
	void *parts;

	object->functions = g_new(CodeFunction, g_hash_table_size(groups));
	g_hash_table_iter_init(&iterator, groups);
	while (g_hash_table_iter_next(&iterator, NULL, &parts))
		object->functions[object->function_count++] =
			fingerprint_function(image, parts_from_array(parts), strings);
	if (object->function_count)
		qsort(object->functions, object->function_count, sizeof(CodeFunction),
		      compare_functions);
}

static void read_aliases(CodeObject *object, const Image *image, GStringChunk *strings)
{
	object->aliases = g_new(CodeAlias, image->functions->alias_count);
	for (size_t i = 0; i < image->functions->alias_count; i++) {
		const ElfFunction *alias = &image->functions->aliases[i];
		const ElfFunction *function = elf_functions_find(image->functions, alias->address);
		g_autofree char *name = name_canonical(alias->name);

		if (function && !function->is_stub &&
		    !g_str_equal(name, image_function_name(image, function)))
			object->aliases[object->alias_count++] =
				(CodeAlias){g_string_chunk_insert_const(strings, name),
					    g_string_chunk_insert_const(
						    strings, image_function_name(image, function))};
	}
}

CodeMap *code_map_from_payload(const char *folder, GError **error)
{
	g_autoptr(GPtrArray) programs = programs_open(folder, error);

	if (!programs)
		return NULL;

	g_autoptr(CodeMap) map = g_new0(CodeMap, 1);
	map->strings = g_string_chunk_new(1 << 16);
	map->version = CODE_MAP_VERSION;
	map->objects = g_new0(CodeObject, programs->len);
	for (size_t i = 0; i < programs->len; i++) {
		const Program *program = programs->pdata[i];
		CodeObject *object = &map->objects[map->object_count++];
		g_autoptr(Image) image = image_new(program->file);

		if (!image) {
			error_set(error, "%s: its symbols take too much memory", program->path);
			return NULL;
		}
		object->path = g_string_chunk_insert(map->strings, program->name);
		object->architecture = elf_file_architecture(program->file);
		object->code_size = program->code_size;
		map->code_size += object->code_size;
		read_functions(object, image, map->strings);
		read_aliases(object, image, map->strings);
	}
	return g_steal_pointer(&map);
}

void code_map_free(CodeMap *map)
{
	if (!map)
		return;
	for (size_t i = 0; i < map->object_count; i++) {
		for (size_t n = 0; n < map->objects[i].function_count; n++)
			g_free(map->objects[i].functions[n].callees);
		g_free(map->objects[i].functions);
		g_free(map->objects[i].aliases);
	}
	g_free(map->objects);
	g_string_chunk_free(map->strings);
	g_free(map);
}

bool code_object_matches(const char *path, const char *object)
{
	const char *slash = strrchr(path, '/');

	return !object || !strcmp(path, object) || (slash && !strcmp(slash + 1, object));
}

const CodeFunction *code_map_find(const CodeMap *map, const char *object, const char *name)
{
	const CodeFunction *found = NULL;

	for (size_t i = 0; map && name && !found && i < map->object_count; i++) {
		const CodeObject *in = &map->objects[i];

		if (in->function_count && code_object_matches(in->path, object))
			found = bsearch(&(CodeFunction){.name = name}, in->functions,
					in->function_count, sizeof *found, compare_functions);
	}
	return found;
}

unsigned code_function_alignment(const CodeFunction *function)
{
	uint64_t address = function->address | PAGE_SIZE;

	return address & -address;
}

CodeChange code_compare(const CodeFunction *before, const CodeFunction *after)
{
	if (!before || !after)
		return before || after ? CODE_CHANGED : CODE_UNKNOWN;
	if (!before->fingerprint || !after->fingerprint)
		return CODE_UNKNOWN;
	if (before->fingerprint != after->fingerprint)
		return before->version == after->version ? CODE_CHANGED : CODE_UNKNOWN;
	return before->address == after->address && before->placement == after->placement
		       ? CODE_IDENTICAL
		       : CODE_MOVED;
}
