/* Stands in for a SPEC benchmark. With REGRESS, `draw` is longer and slower. */
#include <stdint.h>
#include <stdio.h>

static __attribute__((noinline)) uint32_t draw(uint32_t state)
{
	state ^= state << 13;
	state ^= state >> 17;
	state ^= state << 5;
#ifdef REGRESS
	__asm__ volatile(".rept 60\neor x9, x9, x9\n.endr" ::: "x9");
#endif
	return state;
}

int main(void)
{
	long steps;
	uint32_t state = 1;
	double sum = 0;

	if (scanf("%ld", &steps) != 1)
		return 1;
	for (long i = 0; i < steps; i++)
		sum += state = draw(state);
	printf("mean %f\n", sum / UINT32_MAX / (double)steps);
	return 0;
}
