/* The submodules of a checkout. */
#pragma once

#include "repo/git.h"

/* The paths of the index's submodules. */
GPtrArray *submodule_list(git_index *index);

/* Checks out each one that .gitmodules describes, at the commit that the index gives. */
bool submodule_switch_all(Mirror *parent, const char *folder, git_index *index, GError **error);
