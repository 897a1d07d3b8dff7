/* For this folder only. libgit2's own diff walks through equal subtrees too, which is slow. */
#pragma once

#include "repo/git.h"

typedef struct {
	git_repository *repository;
	unsigned most_paths;
	GPtrArray *paths; /* gets those of the files that differ */
	bool swaps_file_and_folder;
} TreeDiff;

/* False if there are too many paths, or a tree cannot be read or is too deep. */
bool tree_diff(TreeDiff *diff, const git_tree *before, const git_tree *after);
