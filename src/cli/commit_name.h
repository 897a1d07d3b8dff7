/* Arguments that name either a file or a commit that was measured. */
#pragma once

#include "cli/cli.h"

/*
 * Sets `commit` to an id or its start, which is to be freed; or to NULL if the argument is to be
 * read as a file. Tags and branches are looked up in the repositories of `job`, or with NULL of all
 * jobs.
 */
bool cli_find_commit(const Cli *cli, const char *argument, const char *job, char **commit,
		     GError **error);
