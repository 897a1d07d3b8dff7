/* Where a value is in a JSON document. jansson keeps no positions, so they are found on demand. */
#pragma once

#include "sys/json.h"

typedef struct Place {
	const struct Place *parent; /* NULL at the top */
	const json_t *value;        /* NULL if the document lacks it */
	const char *key;            /* NULL in an array */
	size_t ordinal;             /* among its parent's children */
} Place;

Place place_member(const Place *object, const char *key);
Place place_element(const Place *array, size_t index);

/* "benchmarks[0].run"; "" at the top. */
char *place_describe(const Place *place);

typedef struct {
	unsigned line, column; /* from 1; columns count characters */
} Position;

/* Of its key if it has one, and of its parent if it is missing. `text` must be the document's. */
Position place_position(const Place *place, const char *text);
