/* Seeded randomness that is the same on every machine. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
	uint64_t state;
} Random;

uint64_t random_bits(Random *random);
double random_between(Random *random, double low, double high);
size_t random_below(Random *random, size_t limit);
bool random_chance(Random *random, double chance);
double random_normal(Random *random);

/* Student's t with 4 degrees of freedom, scaled to a variance of 1. Its kurtosis is infinite. */
double random_heavy(Random *random);
double random_count(Random *random, double mean);
