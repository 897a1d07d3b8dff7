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

static bool commit_index(Mirror *mirror, const char *tip, const char *culprit, git_index *index,
			 Undone *undone, GError **error)
{
	g_autoptr(git_commit) parent = mirror_find_commit(mirror, tip, error);
	g_autofree char *message = g_strdup_printf("Experiment without %.12s\n", culprit);
	git_oid id;

	if (!parent)
		return false;
	if (git_index_write_tree_to(&id, index, mirror->repository) < 0)
		return libgit_fail(error, "cannot write to %s", mirror->folder);
	if (git_oid_equal(&id, git_commit_tree_id(parent)))
		return true;

	g_autoptr(git_commit) made = scratch_commit(
		mirror, &(ScratchCommit){parent, .tree = &id, .message = message}, error);

	undone->commit = made ? libgit_format_id(git_commit_id(made)) : NULL;
	return made != NULL;
}

bool undo_commit(Mirror *mirror, const char *tip, const char *before, const char *culprit,
		 Undone *undone, GError **error)
{
	g_autoptr(git_tree) base = find_tree(mirror, culprit, error);
	g_autoptr(git_tree) ours = base ? find_tree(mirror, tip, error) : NULL;
	g_autoptr(git_tree) theirs = ours ? find_tree(mirror, before, error) : NULL;
	g_autoptr(git_index) index = NULL;

	*undone = (Undone){0};
	if (!theirs)
		return false;
	if (git_merge_trees(&index, mirror->repository, base, ours, theirs, NULL) < 0)
		return libgit_fail(error, "cannot revert %.12s on %.12s", culprit, tip);
	if (git_index_has_conflicts(index))
		undone->conflict = conflicts_of_index(index);
	return undone->conflict || commit_index(mirror, tip, culprit, index, undone, error);
}
