/*
 * A branch is merged into the base commit by commit, parents first. So each is measured with all
 * that the base has gained since the fork, and a clash with that is still traced to its commit.
 */
#include "repo/scratch.h"
#include "repo/series.h"
#include "sys/interrupt.h"

/* Chosen: a merge takes a second in a large tree. A longer branch is merged in one step. */
enum { MOST_STEPS = 250 };

typedef struct {
	Mirror *mirror;
	git_commit *top;
	GArray *steps;
	GHashTable *put_off; /* ids of commits that come in with a later step */
} Merging;

static void merging_clear(Merging *merging)
{
	git_commit_free(merging->top);
	g_array_unref(merging->steps);
	g_hash_table_unref(merging->put_off);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Merging, merging_clear)

/* Sets `tree`, or else `conflicts`. */
static bool merge(Mirror *mirror, const git_commit *ours, const git_commit *theirs, git_oid *tree,
		  char **conflicts, GError **error)
{
	g_autoptr(git_index) index = NULL;

	if (git_merge_commits(&index, mirror->repository, ours, theirs, NULL) < 0)
		return libgit_fail(error, "cannot merge %.12s",
				   git_oid_tostr_s(git_commit_id(theirs)));
	return scratch_write_tree(mirror, index, tree, conflicts, error);
}

static bool is_child(const git_commit *commit, const git_commit *parent)
{
	for (unsigned i = 0; i < git_commit_parentcount(commit); i++)
		if (git_oid_equal(git_commit_parent_id(commit, i), git_commit_id(parent)))
			return true;
	return false;
}

static bool brings_others(const Merging *merging, const git_commit *commit)
{
	for (unsigned i = 0; i < git_commit_parentcount(commit); i++)
		if (g_hash_table_contains(merging->put_off,
					  git_oid_tostr_s(git_commit_parent_id(commit, i))))
			return true;
	return false;
}

static bool add_step(Merging *merging, git_commit *commit, const git_oid *tree, GError **error)
{
	const git_signature *author = git_commit_author(commit);
	const ScratchCommit merged = {merging->top,
				      commit,
				      tree,
				      git_commit_message(commit),
				      git_commit_message_encoding(commit),
				      author->name,
				      author->email};
	SeriesStep step = {.is_merge = brings_others(merging, commit)};
	git_commit *next = NULL;

	if (is_child(commit, merging->top) && git_oid_equal(tree, git_commit_tree_id(commit))) {
		git_commit_dup(&next, commit);
	} else {
		next = scratch_commit(merging->mirror, &merged, error);
		git_oid_tostr(step.original, sizeof step.original, git_commit_id(commit));
	}
	if (!next)
		return false;
	git_oid_tostr(step.id, sizeof step.id, git_commit_id(next));
	g_array_append_val(merging->steps, step);
	git_commit_free(merging->top);
	merging->top = next;
	return true;
}

/* A commit that conflicts waits for the later one that resolves that. */
static bool take(Merging *merging, const git_oid *id, GError **error)
{
	g_autofree char *name = libgit_format_id(id);
	g_autoptr(git_commit) commit = mirror_find_commit(merging->mirror, name, error);
	g_autofree char *conflicts = NULL;
	git_oid tree;

	if (!commit || !interrupt_check(error))
		return false;
	if (is_child(commit, merging->top))
		return add_step(merging, commit, git_commit_tree_id(commit), error);
	if (!merge(merging->mirror, merging->top, commit, &tree, &conflicts, error))
		return false;
	if (conflicts)
		g_hash_table_add(merging->put_off, g_steal_pointer(&name));
	return conflicts || add_step(merging, commit, &tree, error);
}

static bool check_related(Mirror *mirror, const char *base, const char *branch, GError **error)
{
	g_autoptr(GError) why = NULL;
	g_autofree char *fork = history_fork_point(mirror, base, branch, &why);

	if (why) {
		g_propagate_error(error, g_steal_pointer(&why));
		return false;
	}
	if (!fork)
		return error_set(error, "%.12s shares no history with %.12s", branch, base);
	return !g_str_equal(fork, branch) ||
	       error_set(error, "%.12s is already part of %.12s, so there is nothing to try",
			 branch, base);
}

GArray *series_of_branch(Mirror *mirror, const char *base, const char *branch, GError **error)
{
	g_auto(Merging) merging = {mirror, mirror_find_commit(mirror, base, error),
				   g_array_new(FALSE, FALSE, sizeof(SeriesStep)),
				   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
	g_autoptr(git_commit) tip = merging.top ? mirror_find_commit(mirror, branch, error) : NULL;
	g_autofree char *conflicts = NULL;
	git_oid tree;

	if (!tip || !check_related(mirror, base, branch, error) ||
	    !merge(mirror, merging.top, tip, &tree, &conflicts, error))
		return NULL;
	if (conflicts) {
		error_set(error, "%.12s does not merge into %.12s: they conflict in %s", branch,
			  base, conflicts);
		return NULL;
	}

	g_autoptr(GArray) ids = libgit_list_commits(mirror, merging.top, tip, error);
	for (unsigned i = 0; ids && i + 1 < ids->len; i++) {
		const git_oid *id = &g_array_index(ids, git_oid, i);

		if (ids->len > MOST_STEPS)
			g_hash_table_add(merging.put_off, libgit_format_id(id));
		else if (!take(&merging, id, error))
			return NULL;
	}
	return ids && add_step(&merging, tip, &tree, error) ? g_array_ref(merging.steps) : NULL;
}
