/* Whether a branch has a say in what a checkout fetches. */
#pragma once

#include "repo/mirror.h"

/* Fails, naming it, if a commit of `head` that `base` lacks changes a submodule or .gitmodules. */
bool submodules_check_unchanged(Mirror *mirror, const char *base, const char *head, GError **error);
