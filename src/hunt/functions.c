#include "hunt/functions.h"

#include "job/job.h"
#include "state/paths.h"

_Static_assert((int)JOB_MAX_ITEMS <= (int)SEARCH_MAX_BENCHMARKS, "the search must hold any job");

/* The search knows a function by its name alone, so namesakes in several objects become one. */
static void add_function(Functions *functions, GHashTable *by_name, const CodeFunction *code)
{
	SearchFunction *known = g_hash_table_lookup(by_name, code->name);

	if (known) {
		bool both_known = known->fingerprint && code->fingerprint;

		known->fingerprint = both_known ? known->fingerprint * 31 + code->fingerprint : 0;
		known->size += code->size;
		return;
	}
	SearchFunction *function = &functions->all[functions->count++];
	*function = (SearchFunction){code->name, code->fingerprint, code->address, code->size};
	g_hash_table_insert(by_name, (char *)code->name, function);
}

static void add_callees(Functions *functions, GHashTable *by_name, const CodeFunction *code)
{
	SearchFunction *caller = g_hash_table_lookup(by_name, code->name);
	size_t room =
		caller->n_callees + (code->callees ? g_strv_length((char **)code->callees) : 0);
	size_t *callees = g_renew(size_t, (size_t *)caller->callees, room);

	for (const char **name = code->callees; name && *name; name++) {
		const SearchFunction *callee = g_hash_table_lookup(by_name, *name);

		if (callee)
			callees[caller->n_callees++] = callee - functions->all;
	}
	caller->callees = callees;
}

Functions *functions_load(const char *state, const char *identity)
{
	g_autofree char *path = state_payload_map(state, identity);
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) code = g_ptr_array_new();
	Functions *functions = g_new0(Functions, 1);

	functions->map = code_map_load(path, NULL);
	for (size_t i = 0; functions->map && i < functions->map->object_count; i++)
		for (size_t j = 0; j < functions->map->objects[i].function_count; j++)
			g_ptr_array_add(code, &functions->map->objects[i].functions[j]);
	functions->all = g_new0(SearchFunction, code->len + 1);
	for (unsigned i = 0; i < code->len; i++)
		add_function(functions, by_name, code->pdata[i]);
	for (unsigned i = 0; i < code->len; i++)
		add_callees(functions, by_name, code->pdata[i]);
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
