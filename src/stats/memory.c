#include "stats/memory.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 8 };

void *memory_new(size_t count, size_t size)
{
	void *items = calloc(count ? count : 1, size);

	if (!items)
		abort();
	return items;
}

void *memory_copy(const void *items, size_t count, size_t size)
{
	void *copy = memory_new(count, size);

	return count ? memcpy(copy, items, count * size) : copy;
}

void *memory_grow(void *items, size_t count, size_t size)
{
	/* Capacities are powers of two, so the count alone says when the array is full. */
	if (items && (count < FIRST_CAPACITY || (count & (count - 1))))
		return items;
	items = realloc(items, (count ? 2 * count : FIRST_CAPACITY) * size);
	if (!items)
		abort();
	return items;
}
