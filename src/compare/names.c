#include "compare/names.h"

#include <stdlib.h>
#include <string.h>

#include "stats/memory.h"

enum { FIRST_SLOTS = 64 };

static Name *slot_for(const Names *names, const char *text)
{
	uint64_t hash = 0xcbf29ce484222325U;

	for (const char *c = text; *c; c++)
		hash = (hash ^ (unsigned char)*c) * 0x100000001b3U;
	for (size_t at = hash ^ hash >> 32;; at++) {
		Name *slot = &names->slots[at & (names->n_slots - 1)];

		if (!*slot || strcmp(names->texts[*slot - 1], text) == 0)
			return slot;
	}
}

static void make_room(Names *names)
{
	free(names->slots);
	names->n_slots = names->n_slots ? 2 * names->n_slots : FIRST_SLOTS;
	names->slots = NEW(Name, names->n_slots);
	for (size_t i = 0; i < names->count; i++)
		*slot_for(names, names->texts[i]) = i + 1;
}

Name names_add(Names *names, const char *text)
{
	if (2 * names->count >= names->n_slots)
		make_room(names);

	Name *slot = slot_for(names, text);

	if (!*slot) {
		APPEND(names->texts, names->count, COPY(text, strlen(text) + 1));
		*slot = names->count;
	}
	return *slot - 1;
}

Name names_find(const Names *names, const char *text)
{
	return names->n_slots ? *slot_for(names, text) - 1 : NO_NAME;
}

void names_deinit(Names *names)
{
	for (size_t i = 0; i < names->count; i++)
		free(names->texts[i]);
	free(names->texts);
	free(names->slots);
}
