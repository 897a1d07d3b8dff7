/*
 * An aarch64 program whose functions execute a known number of instructions, one after another.
 * Each is ROUNDS times the length of its loop; `select_lanes` is 25 + EXTRA of 250.
 */
#include <string.h>

#ifndef EXTRA
#define EXTRA 0
#endif

enum { ROUNDS = 400000 };

#define PHASE(name, length)                                                                        \
	__attribute__((noinline)) void name(long rounds)                                           \
	{                                                                                          \
		__asm__ volatile("1: .rept %c1\nadd %0, %0, 0\n.endr\nsubs %0, %0, 1\nb.ne 1b"     \
				 : "+r"(rounds)                                                    \
				 : "i"((length)-2)                                                 \
				 : "cc");                                                          \
	}

PHASE(parse, 100)
PHASE(select_lanes, 25 + EXTRA)
PHASE(emit, 125)

/* With an argument, it also spends time in the C library. */
int main(int argc, char **argv)
{
	static char text[1 << 16];
	size_t (*volatile measure)(const char *) = strlen;

	parse(ROUNDS);
	select_lanes(ROUNDS);
	emit(ROUNDS);
	if (argc > 1) {
		memset(text, argv[1][0], sizeof text - 1);
		for (int i = 0; i < 2000; i++)
			measure(text);
	}
	return 0;
}
