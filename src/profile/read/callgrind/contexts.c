#include "profile/read/callgrind/contexts.h"

#include "profile/read/formats.h"

#include <string.h>

#define VALGRIND_UNKNOWN "???"

typedef struct {
	ProfileCost self, calls;
} Costs;

struct Context {
	ContextKey key;
	size_t name_length; /* without what follows the function's own name */
	const char *callers;
	bool is_nested; /* the function was active already */
	bool has_calls;
	unsigned events;
	Costs *costs;
};

struct Contexts {
	GPtrArray *list;
	GHashTable *set;
	size_t cost_count;
};

static guint key_hash(const void *data)
{
	const ContextKey *key = data;
	return (g_direct_hash(key->name) * 31 + g_direct_hash(key->file)) * 31 +
	       g_direct_hash(key->object);
}

static gboolean key_equal(const void *first, const void *second)
{
	const ContextKey *a = first, *b = second;
	return a->name == b->name && a->file == b->file && a->object == b->object;
}

static void context_free(void *data)
{
	Context *context = data;

	g_free(context->costs);
	g_free(context);
}

Contexts *contexts_new(void)
{
	Contexts contexts = {g_ptr_array_new_with_free_func(context_free),
			     g_hash_table_new(key_hash, key_equal)};
	return g_memdup2(&contexts, sizeof contexts);
}

void contexts_free(Contexts *contexts)
{
	g_hash_table_unref(contexts->set);
	g_ptr_array_unref(contexts->list);
	g_free(contexts);
}

/* The length of the first name. A lifetime of Rust's, as in for<'a> or &'a, does not end it. */
static size_t first_name_length(const char *names)
{
	size_t length = 0;

	while (names[length] &&
	       (names[length] != '\'' || length == 0 || strchr("<& ", names[length - 1])))
		length++;
	return length;
}

static Context parse_context(ContextKey key)
{
	Context context = {key, first_name_length(key.name), ""};
	const char *rest = key.name + context.name_length;
	size_t digits = *rest ? strspn(rest + 1, G_CSET_DIGITS) : 0;

	context.is_nested = digits > 0 && (rest[1 + digits] == '\'' || !rest[1 + digits]);
	if (context.is_nested)
		rest += 1 + digits;
	if (key.names_callers)
		context.callers = rest;
	else if (*rest)
		context = (Context){key, strlen(key.name), ""};
	return context;
}

Context *contexts_get(Contexts *contexts, ContextKey key, unsigned events, GError **error)
{
	Context *context = g_hash_table_lookup(contexts->set, &key);

	if (!context) {
		Context parsed = parse_context(key);

		context = g_memdup2(&parsed, sizeof parsed);
		g_ptr_array_add(contexts->list, context);
		g_hash_table_add(contexts->set, context);
	}
	if (events > context->events) {
		contexts->cost_count += events - context->events;
		context->costs = g_renew(Costs, context->costs, events);
		while (context->events < events)
			context->costs[context->events++] = (Costs){0};
	}
	if (contexts->list->len <= READ_FUNCTION_LIMIT && contexts->cost_count <= READ_STACK_LIMIT)
		return context;
	error_set(error, "holds more than %d functions or %d costs of functions",
		  READ_FUNCTION_LIMIT, READ_STACK_LIMIT);
	return NULL;
}

void context_add_self(Context *context, unsigned event, uint64_t cost)
{
	profile_cost_add(&context->costs[event].self, (ProfileCost){cost, cost});
}

void context_add_call(Context *context, unsigned event, uint64_t cost)
{
	profile_cost_add(&context->costs[event].calls, (ProfileCost){cost, cost});
	context->has_calls = true;
}

bool context_is_own_callee(const Context *context, ContextKey callee)
{
	Context other = parse_context(callee);

	return !other.is_nested && callee.object == context->key.object &&
	       callee.file == context->key.file && other.name_length == context->name_length &&
	       memcmp(callee.name, context->key.name, other.name_length) == 0;
}

typedef struct {
	Profile *profile;
	GHashTable *files;   /* the plainly named function -> its file, or NULL if it has several */
	GHashTable *by_name; /* a name -> its function, or NULL if it has several */
} Namer;

static const ProfileFunction *plain_function(Profile *profile, const Context *context)
{
	const char *path = context->key.object ? context->key.object : "";
	g_autofree char *name = g_strndup(context->key.name, context->name_length);
	const ProfileObject *object = profile_object(
		profile, g_str_equal(path, VALGRIND_UNKNOWN) ? PROFILE_UNKNOWN : path, NULL);
	bool is_named = *name && !g_str_equal(name, VALGRIND_UNKNOWN);

	return profile_function(profile, object, is_named ? name : NULL, NULL, 0);
}

static void note_unless_several(GHashTable *table, const void *key, const void *value)
{
	void *known;
	bool differs = g_hash_table_lookup_extended(table, key, NULL, &known) && known != value;

	g_hash_table_insert(table, (void *)key, differs ? NULL : (void *)value);
}

/*
 * Static namesakes get the names that they have in recordings. Cachegrind, which names no objects,
 * lists one function under each file that was inlined into it, so there files tell nothing.
 */
static const ProfileFunction *name_function(const Namer *namer, const Context *context)
{
	const ProfileFunction *plain = plain_function(namer->profile, context);

	if (!profile_function_is_named(plain) || !context->key.object || !context->key.file ||
	    g_hash_table_lookup(namer->files, plain))
		return plain;
	g_autofree char *file = g_path_get_basename(context->key.file);
	g_autofree char *name = g_strdup_printf("%s [%s]", plain->name, file);
	return profile_function(namer->profile, plain->object, name, NULL, 0);
}

static const ProfileLocation *locate_caller(const Namer *namer, const char *name)
{
	Profile *profile = namer->profile;
	const ProfileFunction *function = g_hash_table_lookup(namer->by_name, name);

	if (!function)
		function = profile_function(profile, profile_object(profile, PROFILE_UNKNOWN, NULL),
					    name, NULL, 0);
	return profile_location(profile, function, PROFILE_NO_OFFSET);
}

static const ProfileStack *stack_of(const Namer *namer, const Context *context,
				    const ProfileFunction *function)
{
	g_autoptr(GPtrArray) frames = g_ptr_array_new();

	g_ptr_array_add(frames,
			(void *)profile_location(namer->profile, function, PROFILE_NO_OFFSET));
	for (const char *rest = context->callers; *rest++ && frames->len < PROFILE_MAX_DEPTH;) {
		size_t length = first_name_length(rest);
		g_autofree char *name = g_strndup(rest, length);

		g_ptr_array_add(frames, (void *)locate_caller(namer, name));
		rest += length;
	}
	return profile_stack_of(namer->profile, (const ProfileLocation *const *)frames->pdata,
				frames->len);
}

static void add_context(const Namer *namer, const Context *context, bool knows_calls)
{
	const ProfileFunction *function = name_function(namer, context);
	const ProfileStack *stack = stack_of(namer, context, function);

	for (unsigned i = 0; i < context->events; i++) {
		ProfileEvent *event = namer->profile->events->pdata[i];
		ProfileCost inclusive = context->costs[i].calls;

		if (context->costs[i].self.weight > 0)
			profile_event_add(event, stack, context->costs[i].self);
		profile_cost_add(&inclusive, context->costs[i].self);
		/* What a nested call costs is in the outermost call's cost already. */
		if (knows_calls && !context->is_nested && inclusive.weight > 0)
			profile_event_add_inclusive(event, function, inclusive.weight);
	}
}

bool contexts_fill_profile(const Contexts *contexts, Profile *profile, GError **error)
{
	g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	const Namer namer = {profile, files, by_name};
	const Context *const *list = (const Context *const *)contexts->list->pdata;
	bool knows_calls = false;

	for (unsigned i = 0; i < contexts->list->len; i++) {
		note_unless_several(files, plain_function(profile, list[i]), list[i]->key.file);
		knows_calls |= list[i]->has_calls;
	}
	for (unsigned i = 0; i < contexts->list->len; i++) {
		const char *name = plain_function(profile, list[i])->name;

		if (name)
			note_unless_several(by_name, name, name_function(&namer, list[i]));
	}
	for (unsigned i = 0; i < contexts->list->len; i++) {
		add_context(&namer, list[i], knows_calls);
		if (!read_check_limits(profile, error))
			return false;
	}
	return true;
}
