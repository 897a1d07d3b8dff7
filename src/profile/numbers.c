#include "profile/numbers.h"

#include <glib.h>

enum { FIRST_BITS = 4 };

/* The key is in halves so that an entry takes 12 bytes. */
typedef struct NumberEntry {
	uint32_t high, low;
	unsigned value;
} NumberEntry;

static NumberEntry *find(const NumberTable *table, uint32_t high, uint32_t low)
{
	size_t index = (high * 0xd6e8feb86659fd93 + low * 0x9e3779b97f4a7c15) >> (64 - table->bits);
	size_t mask = ((size_t)1 << table->bits) - 1;

	for (;; index = (index + 1) & mask) {
		NumberEntry *entry = &table->entries[index];

		if (entry->value == 0 || (entry->high == high && entry->low == low))
			return entry;
	}
}

static void grow(NumberTable *table)
{
	NumberTable old = *table;

	table->bits = old.entries ? old.bits + 1 : FIRST_BITS;
	table->entries = g_new0(NumberEntry, (size_t)1 << table->bits);
	for (size_t i = 0; old.entries && i < (size_t)1 << old.bits; i++)
		if (old.entries[i].value != 0)
			*find(table, old.entries[i].high, old.entries[i].low) = old.entries[i];
	g_free(old.entries);
}

unsigned *number_table_get(NumberTable *table, uint64_t key)
{
	if (!table->entries || table->used >= 3U << (table->bits - 2))
		grow(table);
	NumberEntry *entry = find(table, key >> 32, (uint32_t)key);

	if (entry->value == 0) {
		*entry = (NumberEntry){key >> 32, (uint32_t)key, 0};
		table->used++;
	}
	return &entry->value;
}

void number_table_clear(NumberTable *table)
{
	g_free(table->entries);
}
