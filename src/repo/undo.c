#include "repo/undo.h"

#include "repo/scratch.h"

static git_tree *find_tree(Mirror *mirror, const char *id, GError **error)
{
	g_autoptr(git_commit) commit = mirror_find_commit(mirror, id, error);
	git_tree *tree = NULL;

	if (commit && git_commit_tree(&tree, commit) < 0)
		libgit_fail(error, "cannot read the files of %.12s", id);
	return tree;
}

bool undo_commit(Mirror *mirror, const char *tip, const char *before, const char *culprit,
		 Undone *undone, GError **error)
{
	g_autoptr(git_tree) base = find_tree(mirror, culprit, error);
	g_autoptr(git_tree) ours = base ? find_tree(mirror, tip, error) : NULL;
	g_autoptr(git_tree) theirs = ours ? find_tree(mirror, before, error) : NULL;
	g_autoptr(git_index) index = NULL;
	git_oid tree;

	*undone = (Undone){0};
	if (!theirs)
		return false;
	if (git_merge_trees(&index, mirror->repository, base, ours, theirs, NULL) < 0)
		return libgit_fail(error, "cannot revert %.12s on %.12s", culprit, tip);
	if (!scratch_write_tree(mirror, index, &tree, &undone->conflict, error))
		return false;
	if (undone->conflict || git_oid_equal(&tree, git_tree_id(ours)))
		return true;

	g_autofree char *message = g_strdup_printf("Experiment without %.12s\n", culprit);
	g_autoptr(git_commit) parent = mirror_find_commit(mirror, tip, error);
	const ScratchCommit revert = {parent, .tree = &tree, .message = message};
	g_autoptr(git_commit) made = parent ? scratch_commit(mirror, &revert, error) : NULL;

	undone->commit = made ? libgit_format_id(git_commit_id(made)) : NULL;
	return made != NULL;
}
