#include "store.h"

enum { NAME_SEED = 1 };

uint64_t hash_name(const uint8_t *name, size_t size)
{
	uint64_t hash = NAME_SEED;
	for (size_t i = 0; i < size; i++)
		hash = mix(mix(hash ^ name[i]));
	return hash;
}

/* The shard that draws the highest lot, so that adding a shard moves few names. */
uint64_t choose_shard(uint64_t hash, unsigned shards)
{
	uint64_t best = 0;
	for (unsigned shard = 0; shard < shards; shard++) {
		hash = mix(hash + shard);
		best = hash > best ? hash : best;
	}
	return shards ? best % shards : 0;
}
