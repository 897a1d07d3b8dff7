/* Real git repositories in the scratch folder. */
#pragma once

#include "repo/mirror.h"

/*
 * Runs a script in the repository of that name, which is created if need be. There, `commit NAME`
 * commits all files and tags the commit NAME.
 */
void repository_script(const char *name, const char *script);

/* Its mirror under the scratch folder's "state", freshly fetched. */
Mirror *repository_mirror(const char *name);

/* The id of a revision that must exist. Not to be freed. */
const char *repository_id(Mirror *mirror, const char *revision);

/* Fails the test unless the scratch file has this content. */
void assert_file(const char *name, const char *content);
