/* Which commits undo others, or repeat them. */
#pragma once

#include "repo/mirror.h"

/*
 * For each of `commits`, oldest first: the full id of the commit that its message says it reverts,
 * else of the latest earlier one of them whose patch is the inverse of its own, else NULL. Patches
 * are against first parents. A commit that cannot be read reverts nothing.
 */
GPtrArray *reverts_find(Mirror *mirror, const GPtrArray *commits);

/* Equal for commits that make the same change. NULL for an empty, huge or unreadable one. */
char *commit_patch_id(Mirror *mirror, const char *commit);
