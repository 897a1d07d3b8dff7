/* For this folder only: commits that no repository but the mirror has. */
#pragma once

#include "repo/git.h"

typedef struct {
	const git_commit *parent, *merged; /* the second may be NULL */
	const git_oid *tree;
	const char *message, *encoding;         /* NULL is UTF-8 */
	const char *author_name, *author_email; /* NULL: this program */
} ScratchCommit;

git_commit *scratch_commit(Mirror *mirror, const ScratchCommit *commit, GError **error);
bool commit_is_scratch(const git_commit *commit);

/* "a.c, b.c and 3 more", from paths that may repeat. */
char *conflicts_describe(const char *const *paths);

/* Writes what a merge left in `index` as `tree`, or else describes its `conflicts`. */
bool scratch_write_tree(Mirror *mirror, git_index *index, git_oid *tree, char **conflicts,
			GError **error);
