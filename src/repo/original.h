/*
 * Questions to a user's repository on this machine. The git program answers them, since libgit2
 * cannot open every repository that git can, nor read every revision.
 */
#pragma once

#include "sys/error.h"

/* Refuses what cannot be mirrored, and says what to do about it. */
bool original_check(const char *path, GError **error);

/* The id of the commit that a revision names. Also serves for mirrors; `label` is for messages. */
char *original_parse_revision(const char *path, const char *label, const char *revision,
			      GError **error);

/* The branch that is checked out there, or NULL. */
char *original_current_branch(const char *path);
