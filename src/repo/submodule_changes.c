#include "repo/submodule_changes.h"

#include "repo/git.h"

/* `parent` may be NULL. */
static bool differs(git_repository *repository, const git_commit *parent, const git_commit *commit,
		    bool *is_changed)
{
	g_autoptr(git_tree) before = NULL, after = NULL;
	g_autoptr(git_diff) diff = NULL;

	if ((parent && git_commit_tree(&before, parent) < 0) ||
	    git_commit_tree(&after, commit) < 0 ||
	    git_diff_tree_to_tree(&diff, repository, before, after, NULL) < 0)
		return false;
	*is_changed = false;
	for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
		const git_diff_delta *delta = git_diff_get_delta(diff, i);

		*is_changed |= delta->new_file.mode == GIT_FILEMODE_COMMIT ||
			       g_ascii_strcasecmp(delta->new_file.path, ".gitmodules") == 0;
	}
	return true;
}

/* A merge that takes those of one parent brings nothing of its own. */
static bool differs_from_parents(git_repository *repository, const git_oid *id, bool *is_changed)
{
	g_autoptr(git_commit) commit = NULL;

	if (git_commit_lookup(&commit, repository, id) < 0)
		return false;
	if (git_commit_parentcount(commit) == 0)
		return differs(repository, NULL, commit, is_changed);
	*is_changed = true;
	for (unsigned i = 0; i < git_commit_parentcount(commit) && *is_changed; i++) {
		g_autoptr(git_commit) parent = NULL;

		if (git_commit_parent(&parent, commit, i) < 0 ||
		    !differs(repository, parent, commit, is_changed))
			return false;
	}
	return true;
}

bool submodules_check_unchanged(Mirror *mirror, const char *base, const char *head, GError **error)
{
	g_autoptr(git_commit) first = mirror_find_commit(mirror, base, error);
	g_autoptr(git_commit) last = first ? mirror_find_commit(mirror, head, error) : NULL;
	g_autoptr(GArray) ids = last ? libgit_list_commits(mirror, first, last, error) : NULL;

	for (guint i = 0; ids && i < ids->len; i++) {
		const git_oid *id = &g_array_index(ids, git_oid, i);
		bool is_changed;

		if (!differs_from_parents(mirror->repository, id, &is_changed))
			return libgit_fail(error, "cannot read the commits of %.12s", head);
		if (is_changed)
			return error_set(error, "commit %.12s changes a submodule",
					 git_oid_tostr_s(id));
	}
	return ids != NULL;
}
