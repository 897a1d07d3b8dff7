/*
 * A program to sample: 256 functions that call each other 4 to 11 deep, along some thousands of
 * paths. It runs for "calls rounds N" or, whatever the machine's speed, "calls cpu-ms N".
 * A third argument puts that many more frames below them, as a framework would.
 */
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { FUNCTIONS = 256, PATHS = 4096 };

typedef void Function(unsigned path, unsigned depth);
static Function *const functions[FUNCTIONS];
static volatile unsigned sink;

#define DEFINE(name)                                                                               \
	static __attribute__((noinline)) void work_##name(unsigned path, unsigned depth)           \
	{                                                                                          \
		for (unsigned i = 0; i < 40; i++)                                                  \
			sink += i * 0x##name;                                                      \
		if (depth > 0)                                                                     \
			functions[(0x##name * 5 + path % 2 + 1) % FUNCTIONS](path / 2, depth - 1); \
		sink++;                                                                            \
	}
#define LIST(name) work_##name,
#define FOUR(each, name) each(name##0) each(name##1) each(name##2) each(name##3)
#define SIXTEEN(each, name)                                                                        \
	FOUR(each, name##0) FOUR(each, name##1) FOUR(each, name##2) FOUR(each, name##3)
#define SIXTY_FOUR(each, name)                                                                     \
	SIXTEEN(each, name##0) SIXTEEN(each, name##1) SIXTEEN(each, name##2) SIXTEEN(each, name##3)
#define ALL(each) SIXTY_FOUR(each, 0) SIXTY_FOUR(each, 1) SIXTY_FOUR(each, 2) SIXTY_FOUR(each, 3)

ALL(DEFINE)
static Function *const functions[FUNCTIONS] = {ALL(LIST)};

static __attribute__((noinline)) void run_round(long frames)
{
	if (frames > 0)
		run_round(frames - 1);
	for (unsigned path = 0; frames == 0 && path < PATHS; path++)
		functions[path % 4](path / 4, 3 + path / 4 % 8);
	sink++;
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return EXIT_FAILURE;
	long limit = strtol(argv[2], NULL, 10), frames = argc > 3 ? strtol(argv[3], NULL, 10) : 0;
	int timed = strcmp(argv[1], "cpu-ms") == 0;

	for (long round = 0; (timed ? clock() / (CLOCKS_PER_SEC / 1000) : round) < limit; round++)
		run_round(frames);
	return EXIT_SUCCESS;
}
