/*
 * Candidate fixes. Each function makes a commit on top of `base`, in the mirror alone, and returns
 * its id, which is built like any other. The same fix on the same base gives the same id.
 */
#pragma once

#include "repo/mirror.h"

/* `path` holds what `git diff` or `git format-patch` writes. */
char *fix_apply_patch(Mirror *mirror, const char *base, const char *path, GError **error);

/* Cherry-picks one commit. A conflict is an error that names the file. */
char *fix_apply_commit(Mirror *mirror, const char *base, const char *commit, GError **error);
