#include "sys/arena.h"

#include "sys/text.h"

struct Arena {
	GPtrArray *blocks;
	json_t *values;
};

Arena *arena_new(void)
{
	Arena *arena = g_new(Arena, 1);

	arena->blocks = g_ptr_array_new_with_free_func(g_free);
	arena->values = json_array();
	return arena;
}

void arena_free(Arena *arena)
{
	if (!arena)
		return;
	g_ptr_array_unref(arena->blocks);
	json_decref(arena->values);
	g_free(arena);
}

void *arena_keep(Arena *arena, void *memory)
{
	g_ptr_array_add(arena->blocks, memory);
	return memory;
}

json_t *arena_keep_json(Arena *arena, json_t *value)
{
	if (value)
		json_array_append_new(arena->values, value);
	return value;
}

const char *arena_text(Arena *arena, const char *text)
{
	return text ? arena_keep(arena, g_utf8_make_valid(text, -1)) : NULL;
}

const char *arena_line(Arena *arena, const char *text)
{
	return text ? arena_keep(arena, text_clean_line(text, 0)) : NULL;
}

void *arena_keep_array(Arena *arena, GArray *array, size_t *count)
{
	*count = array->len;
	return arena_keep(arena, g_array_free(array, FALSE));
}
