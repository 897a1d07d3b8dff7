/* A payload's code map in the form that the search reads. */
#pragma once

#include "code/map.h"
#include "search/search.h"

typedef struct {
	ObservedFunction *all;
	size_t count;
	CodeMap *map; /* owns the names */
} Functions;

/* Without a readable map there are none: fingerprints only steer and explain. */
Functions *functions_load(const char *state, const char *identity);
void functions_free(Functions *functions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Functions, functions_free)
