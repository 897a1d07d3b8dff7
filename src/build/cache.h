/*
 * Layers of prefixes, under STATE/prefixes/KEY. Entries come and go by rename and are checked when
 * they are read, so builders share them without a lock, and anyone may delete them.
 */
#pragma once

#include "build/slot.h"

/* How an entry was made, or what it needs, whichever is worse. */
typedef struct {
	bool incremental; /* it rests on what builds of other commits left behind */
	double built_at;  /* when its build began */
} CacheOrigin;

/*
 * Replaces the folder `layer` with the entry. False if that is missing, damaged, or in either way
 * worse than `worst`.
 */
bool build_cache_restore(const BuildSlot *slot, const char *key, CacheOrigin worst,
			 const char *layer, CacheOrigin *origin);

/*
 * Keeps a copy of a layer, and drops the entries used longest ago to stay within `limit`
 * bytes. A failure only costs a later build, so it is a warning.
 */
void build_cache_store(const BuildSlot *slot, const char *key, const char *layer,
		       CacheOrigin origin, uint64_t limit);
