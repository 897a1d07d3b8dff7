/* Memory that is freed all at once, so that a model needs no destructor for each of its parts. */
#pragma once

#include "sys/json.h"

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* Takes over memory from g_malloc(), or a reference, and returns it. */
void *arena_keep(Arena *arena, void *memory);
json_t *arena_keep_json(Arena *arena, json_t *value);

/* Zeroed, with room for one more, so that a vector ends in NULL. */
#define arena_array(arena, type, count) ((type *)arena_keep(arena, g_new0(type, (count) + 1)))

/* A copy as valid UTF-8. NULL stays NULL. */
const char *arena_text(Arena *arena, const char *text);

/* A copy as one clean line. NULL stays NULL. */
const char *arena_line(Arena *arena, const char *text);

/* Takes over a GArray, and gives its elements and their number. */
void *arena_keep_array(Arena *arena, GArray *array, size_t *count);
