#include "profile/profile.h"

#include "sys/text.h"

#include <string.h>

enum { BLOCK_SIZE = 16384 };

struct ProfileTables {
	GHashTable *events; /* by name */
	GHashTable *objects, *functions, *locations;
	NumberTable stacks; /* from the indexes of caller and location to their own, plus 1 */
	GStringChunk *strings;
	GPtrArray *blocks; /* hold the interned things, which are small, many and die together */
	size_t block_used;
};

static guint mix(uint64_t first, uint64_t second)
{
	return (guint)(((first * 0x9e3779b97f4a7c15 + second) * 0xd6e8feb86659fd93) >> 32);
}

static guint object_hash(const void *key)
{
	const ProfileObject *object = key;
	return mix(g_str_hash(object->path), g_str_hash(object->build_id));
}

static gboolean object_equal(const void *first, const void *second)
{
	const ProfileObject *a = first, *b = second;
	return g_str_equal(a->path, b->path) && g_str_equal(a->build_id, b->build_id);
}

static guint function_hash(const void *key)
{
	const ProfileFunction *function = key;
	guint name = function->name ? g_str_hash(function->name) : 0;
	guint note = function->note ? g_str_hash(function->note) : 0;
	return mix(mix(name, note), mix(function->object->index, function->start));
}

static gboolean function_equal(const void *first, const void *second)
{
	const ProfileFunction *a = first, *b = second;
	return a->object == b->object && a->start == b->start && g_strcmp0(a->name, b->name) == 0 &&
	       g_strcmp0(a->note, b->note) == 0;
}

static guint location_hash(const void *key)
{
	const ProfileLocation *location = key;
	return mix((uintptr_t)location->function, location->offset);
}

static gboolean location_equal(const void *first, const void *second)
{
	const ProfileLocation *a = first, *b = second;
	return a->function == b->function && a->offset == b->offset;
}

static void event_free(void *data)
{
	ProfileEvent *event = data;

	g_array_unref(event->samples);
	number_table_clear(&event->slots);
	g_clear_pointer(&event->inclusive, g_hash_table_unref);
	g_free(event);
}

Profile *profile_new(void)
{
	struct ProfileTables tables = {
		.events = g_hash_table_new(g_str_hash, g_str_equal),
		.objects = g_hash_table_new(object_hash, object_equal),
		.functions = g_hash_table_new(function_hash, function_equal),
		.locations = g_hash_table_new(location_hash, location_equal),
		.strings = g_string_chunk_new(4096),
		.blocks = g_ptr_array_new_with_free_func(g_free),
		.block_used = BLOCK_SIZE,
	};
	Profile profile = {
		.events = g_ptr_array_new_with_free_func(event_free),
		.objects = g_ptr_array_new(),
		.functions = g_ptr_array_new(),
		.locations = g_ptr_array_new(),
		.stacks = g_ptr_array_new(),
		.counters = g_array_new(FALSE, FALSE, sizeof(ProfileCounter)),
		.warnings = g_ptr_array_new(),
		.origin = {"", "", 0},
		.tables = g_memdup2(&tables, sizeof tables),
	};
	return g_memdup2(&profile, sizeof profile);
}

void profile_free(Profile *profile)
{
	if (!profile)
		return;
	struct ProfileTables *tables = profile->tables;

	g_hash_table_unref(tables->events);
	g_hash_table_unref(tables->objects);
	g_hash_table_unref(tables->functions);
	g_hash_table_unref(tables->locations);
	number_table_clear(&tables->stacks);
	g_string_chunk_free(tables->strings);
	g_ptr_array_unref(tables->blocks);
	g_free(tables);
	g_ptr_array_unref(profile->events);
	g_ptr_array_unref(profile->objects);
	g_ptr_array_unref(profile->functions);
	g_ptr_array_unref(profile->locations);
	g_ptr_array_unref(profile->stacks);
	g_array_unref(profile->counters);
	g_ptr_array_unref(profile->warnings);
	g_free(profile);
}

static void *keep(Profile *profile, GHashTable *table, GPtrArray *list, const void *thing,
		  size_t size)
{
	struct ProfileTables *tables = profile->tables;

	if (tables->block_used + size > BLOCK_SIZE) {
		g_ptr_array_add(tables->blocks, g_malloc(BLOCK_SIZE));
		tables->block_used = 0;
	}
	char *block = tables->blocks->pdata[tables->blocks->len - 1];
	void *copy = memcpy(block + tables->block_used, thing, size);

	tables->block_used += size;
	if (table)
		g_hash_table_add(table, copy);
	g_ptr_array_add(list, copy);
	return copy;
}

const char *profile_string(Profile *profile, const char *text)
{
	if (!text)
		return NULL;
	size_t plain = 0;
	while (text[plain] >= ' ' && text[plain] <= '~')
		plain++;
	if (text[plain] == '\0' && plain <= PROFILE_MAX_NAME)
		return g_string_chunk_insert_const(profile->tables->strings, text);

	g_autofree char *clean = text_clean_line(text, PROFILE_MAX_NAME);
	return g_string_chunk_insert_const(profile->tables->strings,
					   g_strdelimit(clean, "\t", ' '));
}

ProfileEvent *profile_event(Profile *profile, const char *name)
{
	name = profile_string(profile, name);
	ProfileEvent *event = g_hash_table_lookup(profile->tables->events, name);

	if (event)
		return event;
	event = g_new0(ProfileEvent, 1);
	event->name = name;
	event->samples = g_array_new(FALSE, FALSE, sizeof(ProfileSample));
	g_hash_table_insert(profile->tables->events, (void *)name, event);
	g_ptr_array_add(profile->events, event);
	return event;
}

void profile_set_event_name(Profile *profile, ProfileEvent *event, const char *name)
{
	GHashTable *events = profile->tables->events;

	g_hash_table_remove(events, event->name);
	event->name = profile_string(profile, name);
	for (unsigned copy = 2; g_hash_table_contains(events, event->name); copy++) {
		g_autofree char *numbered = g_strdup_printf("%.200s #%u", name, copy);
		event->name = profile_string(profile, numbered);
	}
	g_hash_table_insert(events, (void *)event->name, event);
}

const ProfileObject *profile_object(Profile *profile, const char *path, const char *build_id)
{
	ProfileObject key = {.path = path, .build_id = build_id ? build_id : ""};
	const ProfileObject *found = g_hash_table_lookup(profile->tables->objects, &key);

	if (found)
		return found;
	key.path = profile_string(profile, key.path);
	key.build_id = profile_string(profile, key.build_id);
	found = g_hash_table_lookup(profile->tables->objects, &key);
	if (found)
		return found;

	const char *slash = key.path[0] == '[' ? NULL : strrchr(key.path, '/');
	key.name = slash && slash[1] ? slash + 1 : key.path;
	key.index = profile->objects->len;
	return keep(profile, profile->tables->objects, profile->objects, &key, sizeof key);
}

void profile_set_build_id(Profile *profile, const ProfileObject *object, const char *build_id)
{
	ProfileObject *own = profile->objects->pdata[object->index];

	g_hash_table_remove(profile->tables->objects, own);
	own->build_id = profile_string(profile, build_id);
	g_hash_table_add(profile->tables->objects, own);
}

void profile_set_inode(Profile *profile, const ProfileObject *object, uint64_t inode)
{
	ProfileObject *own = profile->objects->pdata[object->index];
	own->inode = inode;
}

const ProfileFunction *profile_function(Profile *profile, const ProfileObject *object,
					const char *name, const char *note, uint64_t start)
{
	ProfileFunction key = {object, name, note, start, profile->functions->len};
	const ProfileFunction *found = g_hash_table_lookup(profile->tables->functions, &key);

	if (found)
		return found;
	key.name = profile_string(profile, name);
	key.note = profile_string(profile, note);
	found = g_hash_table_lookup(profile->tables->functions, &key);
	if (found)
		return found;
	return keep(profile, profile->tables->functions, profile->functions, &key, sizeof key);
}

bool profile_function_is_named(const ProfileFunction *function)
{
	return function->name && !g_str_has_prefix(function->name, "0x");
}

const ProfileLocation *profile_location(Profile *profile, const ProfileFunction *function,
					uint64_t offset)
{
	ProfileLocation key = {function, offset, profile->locations->len};
	const ProfileLocation *found = g_hash_table_lookup(profile->tables->locations, &key);

	if (found)
		return found;
	return keep(profile, profile->tables->locations, profile->locations, &key, sizeof key);
}

void profile_set_function(Profile *profile, const ProfileLocation *location,
			  const ProfileFunction *function)
{
	ProfileLocation *own = profile->locations->pdata[location->index];

	g_hash_table_remove(profile->tables->locations, own);
	own->function = function;
	g_hash_table_add(profile->tables->locations, own);
}

const ProfileStack *profile_stack(Profile *profile, const ProfileStack *caller,
				  const ProfileLocation *location)
{
	if (caller && caller->depth == PROFILE_MAX_DEPTH)
		caller = caller->caller;
	uint64_t key = (uint64_t)(caller ? caller->index + 1 : 0) << 32 | location->index;
	unsigned *number = number_table_get(&profile->tables->stacks, key);

	if (*number > 0)
		return profile->stacks->pdata[*number - 1];
	ProfileStack stack = {location, caller, profile->stacks->len,
			      caller ? caller->depth + 1 : 1};

	*number = stack.index + 1;
	return keep(profile, NULL, profile->stacks, &stack, sizeof stack);
}

const ProfileStack *profile_stack_of(Profile *profile, const ProfileLocation *const *frames,
				     size_t count)
{
	const ProfileStack *stack = NULL;

	while (count > 0)
		stack = profile_stack(profile, stack, frames[--count]);
	return stack;
}
