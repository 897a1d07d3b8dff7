/* Which names, in different payloads of one benchmark, mean the same function. */
#pragma once

#include "compare/scalar.h"

#include <stdbool.h>

/* What is remembered of one spelling. Stems and leaves are numbered in `Catalog.keys`. */
typedef struct {
	Name usual; /* the function that it meant when it was first seen */
	Name stem;  /* without versions and ordinals */
	Name leaf;  /* without scopes and parameters either */
} Spelling;

/* A function is known by the Name of its first spelling. */
typedef struct {
	Names names, keys, fingerprints;
	Spelling *spellings; /* by Name */
	Name *by_code;       /* by fingerprint: its function, or NO_NAME if several have it */
	Scalars scalars;
} Catalog;

/* The function that each spelling means in one payload. */
typedef struct {
	Name *functions; /* by the spelling's Name; NO_NAME for one that the payload lacks */
	size_t count;
} Meanings;

typedef struct {
	const char *text;
	uint64_t fingerprint; /* 0: unknown */
	bool solid;           /* it is no stray sample, and so may be the new name of a function */
	Name function;        /* the answer */
} Mention;

/*
 * Matches a payload's names to the functions that are known: by stem and fingerprint, by name, by
 * fingerprint, by stem, and by leaf. All but the name need the match to be the only one possible.
 */
void catalog_identify(Catalog *catalog, Meanings *meanings, Mention *mentions, size_t count);
void catalog_deinit(Catalog *catalog);

/* NO_NAME for a name that was never seen. */
Name catalog_find(const Catalog *catalog, const char *text);

/* The function that a payload means by a name, or NO_NAME. */
Name catalog_meaning(const Catalog *catalog, const Meanings *meanings, const char *text);

/* How a payload spells a function; NULL if it has none. */
const char *catalog_spelling(const Catalog *catalog, const Meanings *meanings, Name function);

/* Whether two functions differ in name only by a version or an ordinal, as two lambdas do. */
bool catalog_are_siblings(const Catalog *catalog, Name one, Name other);
