#include "agent/kallsyms.h"

#include "agent/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The table has no sizes. A function reaches to the next, but not across a gap like this. */
enum { LARGEST_FUNCTION = 256 << 10 };

static int compare_functions(const void *left, const void *right)
{
	const ElfFunction *a = left, *b = right;
	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return strcmp(b->name, a->name);
}

static void sort_and_size(ElfFunctions *functions)
{
	ElfFunction *items = functions->items;
	qsort(items, functions->count, sizeof *items, compare_functions);
	size_t kept = 0;
	for (size_t i = 0; i < functions->count; i++) {
		if (kept > 0 && items[kept - 1].address == items[i].address)
			free((char *)items[i].name);
		else
			items[kept++] = items[i];
	}
	functions->count = kept;
	for (size_t i = 0; i < kept; i++) {
		uint64_t gap =
			(i + 1 < kept ? items[i + 1].address : UINT64_MAX) - items[i].address;
		items[i].size = gap < LARGEST_FUNCTION ? gap : LARGEST_FUNCTION;
	}
}

ElfFunctions *kallsyms_read(void)
{
	FILE *table = fopen("/proc/kallsyms", "re");
	if (!table)
		return NULL;
	ElfFunctions *functions = base_need(calloc(1, sizeof *functions));
	size_t capacity = 0;
	char line[1024];
	while (fgets(line, sizeof line, table)) {
		char *rest;
		uint64_t address = strtoull(line, &rest, 16);
		if (address == 0 || strlen(rest) < 4 || !strchr("tTwW", rest[1]))
			continue;
		char *name = base_need(strndup(rest + 3, strcspn(rest + 3, "\t\n")));
		functions->items = base_grow(functions->items, &capacity, functions->count,
					     sizeof(ElfFunction));
		functions->items[functions->count++] = (ElfFunction){name, address};
		host_pulse();
	}
	fclose(table);
	if (functions->count == 0) {
		kallsyms_free(functions);
		return NULL;
	}
	sort_and_size(functions);
	return functions;
}

void kallsyms_free(ElfFunctions *functions)
{
	if (!functions)
		return;
	for (size_t i = 0; i < functions->count; i++)
		free((char *)functions->items[i].name);
	free(functions->items);
	free(functions);
}
