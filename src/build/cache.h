/*
 * Installed prefixes, under STATE/prefixes/KEY. Entries come and go by rename and are checked when
 * they are read, so builders share them without a lock, and anyone may delete them.
 */
#pragma once

#include "build/slot.h"

/* How an entry was made: as in Prefix. */
typedef struct {
	bool incremental;
	double built_at;
} CacheOrigin;

/*
 * Replaces the slot's prefix with the entry. False if that is missing, damaged, or in either way
 * worse than `worst`, in which case the prefix is as it was.
 */
bool build_cache_restore(const BuildSlot *slot, const char *key, CacheOrigin worst,
			 CacheOrigin *origin);

/*
 * Keeps a copy of the slot's prefix, and drops the entries used longest ago to stay within `limit`
 * bytes. A failure only costs a later build, so it is a warning.
 */
void build_cache_store(const BuildSlot *slot, const char *key, CacheOrigin origin, uint64_t limit);
