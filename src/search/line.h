/* A line of points, and which of them have been built. */
#pragma once

#include "search/search.h"

typedef struct {
	bool known;
	Payload *payload; /* NULL if it does not build */
} Product;

typedef struct {
	int64_t point;
	bool charged;      /* it counts against the budget */
	Product *products; /* by benchmark */
} Build;

typedef struct {
	size_t at;
	const Build *build;
} BuiltPoint;

typedef struct {
	int64_t merge; /* that it expands, unless it is the main line */
	SearchPoint *points;
	size_t length;
	BuiltPoint *built; /* in the line's order */
	size_t n_built;
	size_t *hints;
	size_t n_hints;
} Line;

#define NOWHERE SIZE_MAX

Line *line_new(const SearchPoint *points, size_t length, const int64_t *hints, size_t n_hints);
void line_free(Line *line);

/* Does nothing if the build's point is not on the line. Call it once a build. */
void line_add_build(Line *line, const Build *build);
Product line_product(const Line *line, size_t at, size_t benchmark);

/* The point whose message says that it undoes the one at `at`, or NOWHERE. */
size_t line_find_revert(const Line *line, size_t at);

/* The point between `low` and `high` to build next, or NOWHERE if none is worth trying. Those
 * between them that are built already are taken to be of no use. */
size_t line_split(const Line *line, size_t low, size_t high, size_t benchmark);
