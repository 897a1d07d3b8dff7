/* A table from numbers to numbers, for the look-ups that GHashTable's indirection makes slow. */
#pragma once

#include <stdint.h>

typedef struct {
	struct NumberEntry *entries;
	unsigned bits, used;
} NumberTable; /* starts as zeros */

/* The value of a key, which is 0 for a new one. The caller must then set it to something else. */
unsigned *number_table_get(NumberTable *table, uint64_t key);

void number_table_clear(NumberTable *table);
