#include "sim/random.h"

#include <math.h>

/* SplitMix64. */
uint64_t random_bits(Random *random)
{
	uint64_t bits = random->state += 0x9e3779b97f4a7c15U;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
	return bits ^ bits >> 31;
}

double random_between(Random *random, double low, double high)
{
	return low + (high - low) * ((random_bits(random) >> 11) + 0.5) * 0x1p-53;
}

size_t random_below(Random *random, size_t limit)
{
	return random_bits(random) % limit;
}

bool random_chance(Random *random, double chance)
{
	return random_between(random, 0, 1) < chance;
}

double random_normal(Random *random)
{
	double radius = sqrt(-2 * log(random_between(random, 0, 1)));

	return radius * cos(random_between(random, 0, 2 * M_PI));
}

double random_heavy(Random *random)
{
	double first = random_between(random, 0, 1), second = random_between(random, 0, 1);

	return random_normal(random) / sqrt(-log(first * second));
}

/* Poisson's distribution. */
double random_count(Random *random, double mean)
{
	double count = 0, left = mean;

	if (mean > 30)
		return fmax(0, round(mean + sqrt(mean) * random_normal(random)));
	while ((left += log(random_between(random, 0, 1))) > 0)
		count++;
	return count;
}
