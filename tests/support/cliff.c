/*
 * A program that writes its own profile, for a pretend processor: a loop costs in proportion to its
 * instructions, and 30% more if it crosses a 64-byte line. LEAD instructions come before the loop,
 * which has BODY.
 */
#include <stdint.h>
#include <stdio.h>

#ifndef LEAD
#define LEAD 0
#define BODY 4
#endif

/* Of four bytes, and without an effect. */
#ifdef __aarch64__
#define INSTRUCTION "add x0, x0, 0"
#else
#define INSTRUCTION "orq $0, %%rax"
#endif

#define TEXT(number) #number
#define REPEAT(count) ".rept " TEXT(count) "\n" INSTRUCTION "\n.endr\n"

extern const uintptr_t loop_ends[2];

__attribute__((noinline)) void spin(long rounds);

void spin(long rounds)
{
	__asm__ volatile(REPEAT(LEAD) : : : "cc");
	do
		__asm__ volatile("1:\n" REPEAT(BODY) "2:\n"
						     ".pushsection .data\n.balign 8\n"
						     "loop_ends: .quad 1b, 2b\n.popsection"
				 :
				 :
				 : "cc");
	while (--rounds > 0);
}

int main(int argc, char **argv)
{
	int crosses = loop_ends[0] / 64 != (loop_ends[1] - 1) / 64;

	(void)argv;
	spin(argc);
	printf("spin %d\nmain 60000\n", BODY * (crosses ? 6500 : 5000));
	return 0;
}
