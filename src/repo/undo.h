/* Reverts that only the mirror has. */
#pragma once

#include "repo/mirror.h"

typedef struct {
	char *commit;   /* on top of the tip; NULL if they conflict, or the tip lacks the change */
	char *conflict; /* the files in which they do */
} Undone;

/* Takes the change from `before` to `culprit` out of `tip`. The same three give the same commit. */
bool undo_commit(Mirror *mirror, const char *tip, const char *before, const char *culprit,
		 Undone *undone, GError **error);
