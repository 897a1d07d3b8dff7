#include "agent/workload.h"

#include <stdint.h>

#define SEPARATE __attribute__((noinline))

enum { STEPS = 100000, TABLE_SIZE = 1 << 19 };

static uint32_t table[TABLE_SIZE];
static volatile uint32_t result;

static uint32_t next_random(uint32_t state)
{
	return state * 1664525 + 1013904223;
}

static SEPARATE uint32_t workload_arithmetic(uint32_t state)
{
	for (int i = 0; i < 2 * STEPS; i++)
		state = next_random(state) ^ state >> 13;
	return state;
}

static SEPARATE uint32_t workload_division(uint32_t state)
{
	for (uint32_t i = 1; i <= STEPS; i++)
		state += next_random(state) / i;
	return state;
}

static SEPARATE uint32_t workload_branches(uint32_t state)
{
	for (int i = 0; i < STEPS; i++) {
		state = next_random(state);
		if (state >> 31)
			result = state;
	}
	return state;
}

static SEPARATE uint32_t workload_memory(uint32_t state)
{
	for (int i = 0; i < STEPS / 2; i++)
		state = next_random(state) + table[(state >> 8) % TABLE_SIZE]++;
	return state;
}

void workload_run(unsigned long rounds)
{
	uint32_t state = 1;
	while (rounds-- > 0)
		state = workload_memory(
			workload_branches(workload_division(workload_arithmetic(state))));
	result = state;
}
