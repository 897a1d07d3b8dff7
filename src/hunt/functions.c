#include "hunt/functions.h"

#include "job/job.h"
#include "state/paths.h"

_Static_assert(2 * (int)JOB_MAX_ITEMS <= (int)SEARCH_MAX_BENCHMARKS,
	       "the search must hold any job, with its timed builds");

/* Objects are linked at the same addresses, so their number goes above any that they use. */
enum { OBJECT_SHIFT = 48, MOST_JUMPS = 8 };

/* The search knows a function by its name alone, so namesakes in several objects become one. */
static void add_function(Functions *functions, GHashTable *by_name, const CodeFunction *code,
			 uint64_t object)
{
	ObservedFunction *known = g_hash_table_lookup(by_name, code->name);

	if (known) {
		bool both_known = known->fingerprint && code->fingerprint;

		known->fingerprint = both_known ? known->fingerprint * 31 + code->fingerprint : 0;
		known->size += code->size;
		return;
	}
	ObservedFunction *function = &functions->all[functions->count++];
	*function = (ObservedFunction){code->name, code->fingerprint,
				       code->address + (object << OBJECT_SHIFT), code->size};
	g_hash_table_insert(by_name, (char *)code->name, function);
}

static void add_callees(Functions *functions, GHashTable *by_name, const char *name,
			const char *const *names)
{
	ObservedFunction *caller = g_hash_table_lookup(by_name, name);
	size_t *callees = g_renew(size_t, (size_t *)caller->callees,
				  caller->n_callees + g_strv_length((char **)names));

	for (; *names; names++) {
		const ObservedFunction *callee = g_hash_table_lookup(by_name, *names);

		if (callee)
			callees[caller->n_callees++] = callee - functions->all;
	}
	caller->callees = callees;
}

/* A function that is only a jump gets the address of the code that does its work. */
static void follow_jumps(const CodeMap *map, GHashTable *by_name, const CodeObject *object,
			 const CodeFunction *code)
{
	ObservedFunction *function = g_hash_table_lookup(by_name, code->name);

	for (int i = 0; i < MOST_JUMPS && code && code->only_jumps; i++)
		code = code_map_find(map, object->path, code->callees[0]);
	if (code)
		function->address =
			((ObservedFunction *)g_hash_table_lookup(by_name, code->name))->address;
}

/* An alias has no size, as it adds none. A name with code of its own shares only a part. */
static void add_alias(Functions *functions, GHashTable *by_name, const CodeAlias *alias)
{
	const ObservedFunction *owner = g_hash_table_lookup(by_name, alias->function);

	if (!owner)
		return;
	if (g_hash_table_contains(by_name, alias->name)) {
		add_callees(functions, by_name, alias->name,
			    (const char *[]){alias->function, NULL});
		return;
	}
	ObservedFunction *function = &functions->all[functions->count++];
	*function = (ObservedFunction){
		alias->name,
		owner->fingerprint,
		owner->address,
		0,
		g_memdup2(owner->callees, owner->n_callees * sizeof *owner->callees),
		owner->n_callees};
	g_hash_table_insert(by_name, (char *)alias->name, function);
}

Functions *functions_load(const char *state, const char *identity)
{
	g_autofree char *path = state_payload_map(state, identity);
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	Functions *functions = g_new0(Functions, 1);
	const CodeMap *map = functions->map = code_map_load(path, NULL);
	size_t objects = map ? map->object_count : 0, room = 1;

	for (size_t i = 0; i < objects; i++)
		room += map->objects[i].function_count + map->objects[i].alias_count;
	functions->all = g_new0(ObservedFunction, room);
	for (size_t i = 0; i < objects; i++)
		for (size_t n = 0; n < map->objects[i].function_count; n++)
			add_function(functions, by_name, &map->objects[i].functions[n], i);
	for (size_t i = 0; i < objects; i++) {
		const CodeObject *object = &map->objects[i];

		for (size_t n = 0; n < object->function_count; n++) {
			const CodeFunction *code = &object->functions[n];

			add_callees(functions, by_name, code->name, code->callees);
			if (code->only_jumps)
				follow_jumps(map, by_name, object, code);
		}
		for (size_t n = 0; n < object->alias_count; n++)
			add_alias(functions, by_name, &object->aliases[n]);
	}
	return functions;
}

void functions_free(Functions *functions)
{
	for (size_t i = 0; i < functions->count; i++)
		g_free((size_t *)functions->all[i].callees);
	g_free(functions->all);
	g_clear_pointer(&functions->map, code_map_free);
	g_free(functions);
}
