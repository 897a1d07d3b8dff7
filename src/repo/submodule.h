/* The submodules of a checkout. */
#pragma once

#include "repo/git.h"

/* The paths of the index's submodules. */
GPtrArray *submodule_list(git_index *index);

/* Sets a mirror that has the commit, unless .gitmodules lacks the path or turns its updates off. */
bool submodule_open(const Mirror *parent, const char *folder, const char *path, const char *commit,
		    Mirror **mirror, GError **error);
