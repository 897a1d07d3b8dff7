/* Turns what a benchmark's build left in its folder into artifacts and a payload. */
#pragma once

#include "build/slot.h"

/*
 * Moves the files under `folder` that match a pattern out of it. They go into a .tar.gz at `path`,
 * under one folder that is named like it, or nowhere if `path` is NULL. Without any, nothing is
 * written and `packed` is false.
 */
bool build_artifacts_take(const BuildSlot *slot, const char *folder, char *const *patterns,
			  const char *path, bool *packed, GError **error);

/*
 * Replaces links into the slot with copies: a board has no prefix, and identity follows no link.
 * Those into `home`, where the folder is put back for use, stay; it may be NULL.
 */
bool build_payload_detach(const BuildSlot *slot, const char *folder, const char *home,
			  GError **error);

/* Moves the folder to STATE/payloads, unless an equal one is there, and returns its identity. */
char *build_payload_publish(const BuildSlot *slot, const char *folder, GError **error);
