/*
 * code.json. C++ names are long and often called, so they are stored once, in "names", and
 * referred to by index. Numbers of 64 bits are hexadecimal strings.
 *
 * Version 1 lacks "aliases" and "only_jumps", and its fingerprints hold the names of callees and
 * variables with all their numbers.
 */
#include "code/map.h"

#include "sys/json.h"

#include <inttypes.h>

typedef struct {
	json_t *list;
	GHashTable *indexes; /* the map interns its names, so they are told apart by pointer */
} Names;

static json_t *name_index(Names *names, const char *name)
{
	void *index;

	if (!g_hash_table_lookup_extended(names->indexes, name, NULL, &index)) {
		index = GSIZE_TO_POINTER(json_array_size(names->list));
		g_hash_table_insert(names->indexes, (char *)name, index);
		json_array_append_new(names->list, json_text(name));
	}
	return json_integer(GPOINTER_TO_SIZE(index));
}

static json_t *hexadecimal(uint64_t number)
{
	char text[sizeof "0x0123456789abcdef"];

	snprintf(text, sizeof text, "0x%" PRIx64, number);
	return json_string_nocheck(text);
}

static json_t *function_to_json(const CodeFunction *function, Names *names)
{
	json_t *callees = json_array();

	for (const char **callee = function->callees; *callee; callee++)
		json_array_append_new(callees, name_index(names, *callee));
	return json_pack("{so so sI so so so so*}", "name", name_index(names, function->name),
			 "address", hexadecimal(function->address), "size",
			 (json_int_t)function->size, "fingerprint",
			 function->fingerprint ? hexadecimal(function->fingerprint) : json_null(),
			 "placement", hexadecimal(function->placement), "callees", callees,
			 "only_jumps", function->only_jumps ? json_true() : NULL);
}

bool code_map_save(const CodeMap *map, const char *path, GError **error)
{
	g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
	Names names = {json_array(), indexes};
	json_t *objects = json_array();

	for (size_t i = 0; i < map->object_count; i++) {
		const CodeObject *object = &map->objects[i];
		json_t *functions = json_array(), *aliases = json_array();

		for (size_t n = 0; n < object->function_count; n++)
			json_array_append_new(functions,
					      function_to_json(&object->functions[n], &names));
		for (size_t n = 0; n < object->alias_count; n++)
			json_array_append_new(
				aliases,
				json_pack("[oo]", name_index(&names, object->aliases[n].name),
					  name_index(&names, object->aliases[n].function)));
		json_array_append_new(objects,
				      json_pack("{ss ss sI so so}", "path", object->path,
						"architecture", object->architecture, "code_size",
						(json_int_t)object->code_size, "functions",
						functions, "aliases", aliases));
	}
	g_autoptr(json_t) root =
		json_pack("{si sI so so}", "version", CODE_MAP_VERSION, "code_size",
			  (json_int_t)map->code_size, "names", names.list, "objects", objects);
	return json_write_file(path, root, error);
}

static uint64_t get_hexadecimal(const json_t *object, const char *key)
{
	const char *text = json_get_text(object, key);

	return text ? g_ascii_strtoull(text, NULL, 16) : 0;
}

static const char *intern(CodeMap *map, const char *text)
{
	return text ? g_string_chunk_insert_const(map->strings, text) : NULL;
}

static const char *name_at(CodeMap *map, const json_t *names, const json_t *index)
{
	if (!json_is_integer(index))
		return NULL;
	return intern(map, json_string_value(json_array_get(names, json_integer_value(index))));
}

static bool load_function(CodeMap *map, CodeFunction *function, const json_t *json,
			  const json_t *names)
{
	const json_t *callees = json_object_get(json, "callees");

	*function = (CodeFunction){
		.name = name_at(map, names, json_object_get(json, "name")),
		.address = get_hexadecimal(json, "address"),
		.size = json_get_integer(json, "size"),
		.fingerprint = get_hexadecimal(json, "fingerprint"),
		.placement = get_hexadecimal(json, "placement"),
		.callees = g_new0(const char *, json_array_size(callees) + 1),
		.only_jumps = json_get_flag(json, "only_jumps"),
		.version = map->version,
	};
	for (size_t i = 0; i < json_array_size(callees); i++) {
		function->callees[i] = name_at(map, names, json_array_get(callees, i));
		if (!function->callees[i])
			return false;
	}
	return function->name != NULL;
}

static bool load_aliases(CodeMap *map, CodeObject *object, const json_t *aliases,
			 const json_t *names)
{
	object->aliases = g_new(CodeAlias, json_array_size(aliases));
	for (size_t i = 0; i < json_array_size(aliases); i++) {
		const json_t *pair = json_array_get(aliases, i);
		CodeAlias alias = {name_at(map, names, json_array_get(pair, 0)),
				   name_at(map, names, json_array_get(pair, 1))};

		if (!alias.name || !alias.function)
			return false;
		object->aliases[object->alias_count++] = alias;
	}
	return true;
}

static bool load_object(CodeMap *map, CodeObject *object, const json_t *json, const json_t *names)
{
	const json_t *functions = json_object_get(json, "functions");

	object->path = intern(map, json_get_text(json, "path"));
	object->architecture = intern(map, json_get_text(json, "architecture"));
	object->code_size = json_get_integer(json, "code_size");
	object->functions = g_new(CodeFunction, json_array_size(functions));
	for (size_t i = 0; i < json_array_size(functions); i++) {
		CodeFunction *function = &object->functions[object->function_count++];

		if (!load_function(map, function, json_array_get(functions, i), names) ||
		    (i > 0 && strcmp(function[-1].name, function->name) >= 0))
			return false;
	}
	map->code_size += object->code_size;
	return object->path && object->architecture && json_is_array(functions) &&
	       load_aliases(map, object, json_object_get(json, "aliases"), names);
}

CodeMap *code_map_load(const char *path, GError **error)
{
	g_autoptr(json_t) root = json_read_file(path, error);

	if (!root)
		return NULL;

	json_int_t version = json_get_integer(root, "version");
	if (version < 1 || version > CODE_MAP_VERSION) {
		error_set(error,
			  "%s: not a code map of version 1 to %d; use the bisect that wrote it",
			  path, CODE_MAP_VERSION);
		return NULL;
	}
	const json_t *objects = json_object_get(root, "objects");
	g_autoptr(CodeMap) map = g_new0(CodeMap, 1);
	bool intact = json_is_array(objects);

	map->version = version;
	map->strings = g_string_chunk_new(1 << 16);
	map->objects = g_new0(CodeObject, json_array_size(objects));
	for (size_t i = 0; intact && i < json_array_size(objects); i++)
		intact = load_object(map, &map->objects[map->object_count++],
				     json_array_get(objects, i), json_object_get(root, "names"));
	if (!intact) {
		error_set(error, "%s: the code map is damaged; remove its folder to build it anew",
			  path);
		return NULL;
	}
	return g_steal_pointer(&map);
}
