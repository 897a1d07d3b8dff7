/* A benchmark: finds the shard of one name after another. */
#include "store.h"

#include <stdio.h>

enum { NAMES = 200000, SHARDS = 200 };

int main(void)
{
	static uint8_t name[200];
	uint64_t shard = 0;

	for (int i = 0; i < NAMES; i++) {
		name[0] += shard;
		shard = choose_shard(hash_name(name, sizeof name), SHARDS);
	}
	printf("%ju\n", (uintmax_t)shard);
	return 0;
}
