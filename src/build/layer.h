/*
 * A layer is what one component's build did to the prefix: a folder with the files that it added or
 * changed, and a list of those that it removed. Layers applied in the job's order make a prefix.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Notes the state of all in a prefix, so that any later change shows. */
GHashTable *build_layer_begin(const char *prefix, GError **error);

/* Fills the empty folder `layer` with what has changed since `before`, which is used up. */
bool build_layer_end(const char *prefix, GHashTable *before, const char *layer, GError **error);

bool build_layer_apply(const char *layer, const char *prefix, GError **error);
