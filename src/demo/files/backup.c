/* A benchmark: cuts data into chunks and prepares each for storage. */
#include "store.h"

#include <stdio.h>

enum { SIZE = 1 << 17, PASSES = 600 };

int main(void)
{
	static uint8_t data[SIZE];
	uint64_t total = 0;

	scramble(data, SIZE, 1);
	for (int pass = 0; pass < PASSES; pass++) {
		for (size_t at = 0, size; at < SIZE; at += size) {
			size = find_boundary(data + at, SIZE - at);
			scramble(data + at, size, digest(data + at, size));
			total += checksum(data + at, size);
		}
	}
	printf("%016jx\n", (uintmax_t)total);
	return 0;
}
