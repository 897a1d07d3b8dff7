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
	g_autofree char *range = g_strconcat(base, "..", head, NULL);
	g_autoptr(git_revwalk) walk = NULL;
	bool is_changed = false;
	git_oid id;
	int status = git_revwalk_new(&walk, mirror->repository);

	if (status == 0)
		status = git_revwalk_push_range(walk, range);
	while (status == 0 && (status = git_revwalk_next(&id, walk)) == 0) {
		if (!differs_from_parents(mirror->repository, &id, &is_changed))
			break;
		if (is_changed)
			return error_set(error, "commit %.12s changes a submodule",
					 git_oid_tostr_s(&id));
	}
	return status == GIT_ITEROVER ||
	       libgit_fail(error, "cannot read the commits of %.12s", head);
}
