/* Allocation for the pure core, which has no GLib. Running out of memory aborts. */
#pragma once

#include <stddef.h>
#include <string.h>

/* Zeroed, and never NULL. */
void *memory_new(size_t count, size_t size);
void *memory_copy(const void *items, size_t count, size_t size);

/* Makes room for one more item in an array that has only ever grown through this function. */
void *memory_grow(void *items, size_t count, size_t size);

#define NEW(type, count) ((type *)memory_new(count, sizeof(type)))
#define COPY(items, count) memory_copy(items, count, sizeof *(items))
#define APPEND(items, count, item)                                                                 \
	((items) = memory_grow(items, count, sizeof *(items)), (items)[count] = (item), (count)++)
#define INSERT(items, count, place, item)                                                          \
	((items) = memory_grow(items, count, sizeof *(items)),                                     \
	 memmove((items) + (place) + 1, (items) + (place), ((count) - (place)) * sizeof *(items)), \
	 (items)[place] = (item), (count)++)
