#include "store.h"

#include <string.h>

enum { BOUNDARY_BITS = 13, DIGEST_SEED = 1 };

size_t find_boundary(const uint8_t *data, size_t size)
{
	uint64_t window = 0;
	for (size_t i = 0; i < size; i++) {
		window = (window ^ data[i]) * (MULTIPLIER << 1);
		if (window >> (64 - BOUNDARY_BITS) == 1)
			return i + 1;
	}
	return size;
}

uint64_t digest(const uint8_t *data, size_t size)
{
	uint64_t hash = DIGEST_SEED;
	for (size_t i = 0; i < size; i++)
		hash = mix(hash ^ data[i]);
	return hash;
}

void scramble(uint8_t *data, size_t size, uint64_t key)
{
	for (size_t i = 0; i < size; i++) {
		key = mix(key + i) * MULTIPLIER;
		data[i] ^= key >> 56;
	}
}

uint64_t checksum(const uint8_t *data, size_t size)
{
	uint64_t sum = size, word;
	for (size_t i = 0; i + sizeof word <= size; i += sizeof word) {
		memcpy(&word, data + i, sizeof word);
		sum = mix(sum ^ word);
	}
	return sum;
}
