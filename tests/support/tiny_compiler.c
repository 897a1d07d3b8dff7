/* Compiles lines such as "a = b + c * 3;" for a stack machine. Tests time it across commits. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef BUCKETS
#define VERSION "unknown"
#define BUCKETS 1
#endif

typedef struct Symbol {
	struct Symbol *next;
	unsigned long name;
	int slot;
} Symbol;

static Symbol *table[BUCKETS];
static int slots, next;

static int find_symbol(unsigned long name)
{
	Symbol **place = &table[name % BUCKETS];

	while (*place && (*place)->name != name)
		place = &(*place)->next;
	if (!*place) {
		*place = malloc(sizeof **place);
		if (!*place)
			abort();
		**place = (Symbol){NULL, name, slots++};
	}
	return (*place)->slot;
}

static void advance(void)
{
	do
		next = getchar();
	while (isspace(next));
}

static unsigned long read_word(unsigned base)
{
	unsigned long word = 0;

	for (; isalnum(next); advance())
		word = word * base + (unsigned)(next - '0');
	return word;
}

static void factor(void)
{
	if (isdigit(next))
		printf("push %lu\n", read_word(10));
	else
		printf("load %d\n", find_symbol(read_word(79)));
}

static void term(void)
{
	for (factor(); next == '*'; puts("mul")) {
		advance();
		factor();
	}
}

static void statement(void)
{
	int target = find_symbol(read_word(79));

	advance();
	for (term(); next == '+'; puts("add")) {
		advance();
		term();
	}
	printf("store %d\n", target);
}

int main(int argc, char **argv)
{
	if (argc > 1)
		return printf("%s: %s\n", argv[0], VERSION) < 0;
	for (advance(); next != EOF; advance())
		statement();
	return 0;
}
