/* One commit, for people to read. All text is valid UTF-8, and still untrusted. */
#pragma once

#include "repo/mirror.h"

#include <stdint.h>

typedef struct {
	char *id;
	char **parents;
	char *author_name, *author_email; /* on one line, after .mailmap */
	char *subject;                    /* on one line, of at most 1,000 characters */
	int64_t author_time, commit_time; /* Unix seconds */
} CommitDetails;

void commit_details_free(CommitDetails *details);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CommitDetails, commit_details_free)

/*
 * The .mailmap is the one at the mirror's newest resolved commit, as addresses change after the
 * fact. It is read once for each open mirror.
 */
CommitDetails *commit_describe(Mirror *mirror, const char *commit, GError **error);

enum { COMMIT_TEXT_LINES = 1000 };

/*
 * Header, message and diff against the first parent, much as `git show` gives them. Past
 * `max_lines`, one more line says that the rest was cut. Long lines are cut too, and binary or huge
 * files are only named.
 */
char *commit_show(Mirror *mirror, const char *commit, unsigned max_lines, GError **error);
