#include "repo/fix.h"

#include "repo/scratch.h"
#include "repo/series.h"

#define SUBJECT "Candidate fix"

static char *commit_tree(Mirror *mirror, const git_commit *base, const git_oid *tree,
			 GError **error)
{
	if (git_oid_equal(tree, git_commit_tree_id(base))) {
		error_set(error, "the fix changes nothing in %.12s",
			  git_oid_tostr_s(git_commit_id(base)));
		return NULL;
	}

	g_autoptr(git_commit) commit = scratch_commit(
		mirror, &(ScratchCommit){base, .tree = tree, .message = SUBJECT "\n"}, error);
	return commit ? libgit_format_id(git_commit_id(commit)) : NULL;
}

char *fix_apply_patch(Mirror *mirror, const char *base, const char *path, GError **error)
{
	g_autoptr(git_commit) parent = mirror_find_commit(mirror, base, error);
	g_autoptr(GBytes) patch = parent ? series_read_patch(path, error) : NULL;
	g_autoptr(GArray) steps =
		patch ? series_of_patch(mirror, base, patch, SUBJECT, error) : NULL;

	if (!steps)
		return NULL;

	g_autoptr(git_commit) last = mirror_find_commit(
		mirror, g_array_index(steps, SeriesStep, steps->len - 1).id, error);
	return last ? commit_tree(mirror, parent, git_commit_tree_id(last), error) : NULL;
}

char *fix_apply_commit(Mirror *mirror, const char *base, const char *commit, GError **error)
{
	g_autoptr(git_commit) parent = mirror_find_commit(mirror, base, error);
	g_autoptr(git_commit) fix = parent ? mirror_find_commit(mirror, commit, error) : NULL;
	g_autoptr(git_index) index = NULL;
	g_autofree char *conflicts = NULL;
	git_oid tree_id;

	if (!fix)
		return NULL;

	unsigned mainline = git_commit_parentcount(fix) > 1;
	if (git_cherrypick_commit(&index, mirror->repository, fix, parent, mainline, NULL) < 0) {
		libgit_fail(error, "cannot apply %.12s to %.12s", commit, base);
		return NULL;
	}
	if (!scratch_write_tree(mirror, index, &tree_id, &conflicts, error))
		return NULL;
	if (!conflicts)
		return commit_tree(mirror, parent, &tree_id, error);
	error_set(error, "%.12s does not apply to %.12s: they conflict in %s", commit, base,
		  conflicts);
	return NULL;
}
