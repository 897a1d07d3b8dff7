/* Stands in for a SPEC benchmark. With REGRESS, `draw` is longer and slower. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

/* What the real ones do, and newer compilers refuse or optimise away. */
#ifndef __cplusplus
static int *const wrong_type = (long *)0;
#elif defined __clang__
template <class T> struct Unused {
	void call()
	{
		this_function_is_declared_nowhere();
	}
};
#endif
#if defined POINTERS_MUST_NOT_WRAP && (defined __cplusplus || defined SPEC_gobmk) &&               \
	!defined POINTERS_WRAP
#error "this would be miscompiled"
#endif

static __attribute__((noinline)) uint32_t draw(uint32_t state)
{
	state ^= state << 13;
	state ^= state >> 17;
	state ^= state << 5;
#if defined REGRESS || defined POINTERS_NEWLY_WRAP
	__asm__ volatile(".rept 60\neor x9, x9, x9\n.endr" ::: "x9");
#endif
	return state;
}

int main(void)
{
	long steps, i;
	uint32_t state = 1;
	double sum = 0;

	if (scanf("%ld", &steps) != 1)
		return 1;
	for (i = 0; i < steps; i++)
		sum += state = draw(state);
	printf("mean %f\n", sum / UINT32_MAX / (double)steps);
	return 0;
}
