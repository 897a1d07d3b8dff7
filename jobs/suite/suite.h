/* What the programs of the suite share. Their results are the same on every 64-bit target. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline void __attribute__((noreturn)) give_up(const char *why)
{
	fprintf(stderr, "%s\n", why);
	exit(1);
}

static inline FILE *open_input(int argc, char **argv)
{
	FILE *input = argc == 2 ? fopen(argv[1], "r") : NULL;
	if (!input)
		give_up("the one argument must be a readable input file");
	return input;
}

static inline void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count + 1, size);
	if (!memory)
		give_up("out of memory");
	return memory;
}

static inline uint32_t random_below(uint64_t *state, uint32_t limit)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)(((*state >> 32) * limit) >> 32);
}
