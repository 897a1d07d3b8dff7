/* A work tree that borrows a mirror's objects. git commands work in it. One user at a time. */
#pragma once

#include "repo/mirror.h"

/*
 * Makes the tracked files under `folder` those of `commit`, creating the folder if need be.
 * Untracked files stay, and files that are already right keep their times. Submodules get mirrors
 * of their own, and are fetched when a commit is missing there.
 */
bool checkout_switch(Mirror *mirror, const char *folder, const char *commit, bool submodules,
		     GError **error);

/* Removes all that git does not track, in submodules too. */
bool checkout_clean(const char *folder, GError **error);

/* Whether checkout_clean() would find nothing. */
bool checkout_is_clean(const char *folder);

/* The variables that would lead git away from a checkout, as when we are run by a hook. */
extern const char *const checkout_foreign_variables[];
