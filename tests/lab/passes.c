/* The benchmark of tests/lab/passes. Each function leans on one optimisation. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HOT __attribute__((noinline))

enum { COUNT = 512, ROUNDS = 3 };

typedef struct Node {
	struct Node *next;
	long weight, low, high, sum, spread;
} Node;

HOT long weigh(const Node *node)
{
	return node ? node->weight + weigh(node->next) : 0;
}

HOT void blend(double *into, const double *from, int count, double share)
{
	for (int i = 0; i < count; i++)
		into[i] = into[i] * share + from[i];
}

HOT unsigned long scramble(unsigned long state)
{
	while (state % 1024 != 1) {
		state ^= state << 13;
		state ^= state >> 7;
		state ^= state << 17;
	}
	return state;
}

HOT void summarise(Node *node)
{
	for (; node; node = node->next) {
		long low = node->low, high = node->high;

		node->sum = high + low;
		node->spread = high - low;
	}
}

HOT int total(const int *values, int count)
{
	int sum = 0;

	for (int i = 0; i < count; i++)
		sum += values[i];
	return sum;
}

static long mix(long hash, long value)
{
	return (hash ^ value) * 31 + (hash >> 5);
}

HOT long digest(const Node *node)
{
	long hash = 7;

	for (; node; node = node->next)
		hash = mix(mix(hash, node->low), node->high);
	return hash;
}

int main(int argc, char **argv)
{
	static Node nodes[COUNT];
	static double into[COUNT], from[COUNT];
	static int values[COUNT];
	int count = COUNT + 1 - argc;
	unsigned long result = strlen(argv[0]) > 0;

	for (int i = 1; i < count; i++)
		nodes[i - 1].next = &nodes[i];
	for (int round = 0; round < ROUNDS; round++) {
		blend(into, from, count, 0.5);
		summarise(nodes);
		result += weigh(nodes) + scramble(round + 2) + total(values, count) + digest(nodes);
	}
	printf("%lu\n", result);
	return EXIT_SUCCESS;
}
