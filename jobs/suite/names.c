/*
 * Builds a linker's table of qualified names: composes, sorts and merges them, then counts them by
 * their last part. Its profile is the C library's string routines and qsort().
 */
#include "suite.h"

#include <string.h>

enum { MAX_PARTS = 256, PART_SIZE = 64, MAX_DEPTH = 6, SCOPES = 3 };

static char parts[MAX_PARTS][PART_SIZE];
static uint32_t part_count;

/* As in real programs, most names share their outer scopes. */
static char *compose(uint64_t *seed)
{
	char name[MAX_DEPTH * PART_SIZE] = "";
	uint32_t depth = SCOPES + random_below(seed, MAX_DEPTH - SCOPES);

	for (uint32_t level = 0; level <= depth; level++) {
		uint32_t part = random_below(seed, level < depth ? SCOPES : part_count);

		sprintf(name + strlen(name), level ? ".%s" : "%s", parts[part]);
	}
	return memcpy(allocate(strlen(name), 1), name, strlen(name) + 1);
}

static int compare_names(const void *one, const void *other)
{
	return strcmp(*(char *const *)one, *(char *const *)other);
}

static uint32_t merge_equal(char **names, uint32_t count)
{
	uint32_t kept = 1;

	for (uint32_t i = 1; i < count; i++)
		if (strcmp(names[i], names[kept - 1]) != 0)
			names[kept++] = names[i];
		else
			free(names[i]);
	return kept;
}

static uint32_t count_ending_in(char *const *names, uint32_t count, const char *part)
{
	uint32_t found = 0;

	for (uint32_t i = 0; i < count; i++)
		found += strcmp(strrchr(names[i], '.') + 1, part) == 0;
	return found;
}

int main(int argc, char **argv)
{
	FILE *input = open_input(argc, argv);
	uint64_t seed = 1;
	uint32_t count;

	if (fscanf(input, "%u", &count) != 1 || count < 1 || count > 10000000)
		give_up("the input must start with a count from 1 to 10000000");
	while (part_count < MAX_PARTS && fscanf(input, "%63s", parts[part_count]) == 1)
		part_count++;
	if (part_count < SCOPES)
		give_up("the input must list at least three parts of names");

	static char **names;
	names = allocate(count, sizeof *names);
	for (uint32_t i = 0; i < count; i++)
		names[i] = compose(&seed);
	qsort(names, count, sizeof *names, compare_names);
	count = merge_equal(names, count);
	printf("%u names, from %s to %s\n", count, names[0], names[count - 1]);
	for (uint32_t i = 0; i < SCOPES; i++)
		printf("%u end in %s\n", count_ending_in(names, count, parts[i]), parts[i]);
	return 0;
}
