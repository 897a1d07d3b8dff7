/* A library for backups that stores each chunk of data once. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define MULTIPLIER 0x9e3779b97f4a7c15U

static inline uint64_t mix(uint64_t value)
{
	value *= MULTIPLIER;
	return value ^ value >> 29;
}

size_t find_boundary(const uint8_t *data, size_t size);
uint64_t digest(const uint8_t *data, size_t size);
void scramble(uint8_t *data, size_t size, uint64_t key);
uint64_t checksum(const uint8_t *data, size_t size);

uint64_t hash_name(const uint8_t *name, size_t size);
uint64_t choose_shard(uint64_t hash, unsigned shards);
