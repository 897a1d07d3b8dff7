/* Fills a slot's prefix with the components of a point. */
#pragma once

#include "build/step.h"

typedef struct {
	BuildEnd end;
	size_t failed;    /* which component, unless the end is BUILD_OK */
	bool incremental; /* it rests on what builds of other commits left behind */
	unsigned builds;
	char **logs; /* up to the one that failed */
	char *key;   /* covers the commits and the recipes of all components */
} Prefix;

void build_prefix_clear(Prefix *prefix);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Prefix, build_prefix_clear)

/*
 * Each component is built in a prefix that holds only what it needs, so it cannot depend on more.
 * It only fails from a clean tree, on a prefix that is not incremental. With `clean`, the result is
 * not incremental either. Replaces all in `prefix`, but adds to `builds`.
 */
bool build_prefix(const BuildRequest *request, const BuildSlot *slot, bool clean, Prefix *prefix,
		  GError **error);

/* A key that stands for another one and two more strings. */
char *build_key_extend(const char *key, const char *recipe, const char *commit);
