/*
 * Functions' names for people. One of C++ loses its return type, then its longest lists of
 * arguments, then its outer scopes, until it fits: "Table<...>::insert(int)". Short names stay.
 */
#pragma once

#include <glib.h>

/* For a name that stands alone. The result is to be freed. */
char *name_shorten(const char *name);

/* Names that are seen together also keep the words that tell them apart. */
typedef struct ShortNames ShortNames;

typedef enum {
	SHORTEN_NAMES,
	SHORTEN_LINES, /* such as instructions, of which only lists of arguments may go */
} ShortenWhat;

ShortNames *short_names_new(ShortenWhat what);
void short_names_free(ShortNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShortNames, short_names_free)

/* Borrows the name, and ignores NULL. Add all before getting any. */
void short_names_add(ShortNames *names, const char *name);

/* Lives as long as `names`. A name that was not added comes back as it is. */
const char *short_names_get(ShortNames *names, const char *name);
