/*
 * Work that has not landed, put on top of a base one commit at a time. New commits are made in the
 * mirror alone, and the same work on the same base gives the same ids.
 */
#pragma once

#include "repo/history.h"

/* The committer of each new commit, and the author of a diff that names none. */
#define SERIES_OWN_EMAIL "bisect@localhost"

typedef struct {
	char id[COMMIT_ID_LENGTH + 1];       /* its parent is the step before, or the base */
	char original[COMMIT_ID_LENGTH + 1]; /* the branch's commit that it stands for; or "" */
	bool is_merge;                       /* it brings in several of the branch's commits */
} SeriesStep;

/*
 * Both give a GArray of SeriesStep that is not empty. A conflict is an error that names its files.
 *
 * The last step of a branch has the tree that merging it would give.
 */
GArray *series_of_branch(Mirror *mirror, const char *base, const char *branch, GError **error);

/* `patch`, from series_read_patch(), is a mailbox, or a diff that gets `title` as its subject. */
GArray *series_of_patch(Mirror *mirror, const char *base, GBytes *patch, const char *title,
			GError **error);

/* The patch in a file, or with "-" on standard input. */
GBytes *series_read_patch(const char *path, GError **error);
