#include "repo/reverts.h"

#include "repo/tree_diff.h"

/* Beyond these a commit is not compared, so that a hostile one cannot hold up a look. */
enum { MOST_PATHS = 200, LARGEST_FILE = 16 << 20 };

static char *read_message(Mirror *mirror, const git_commit *commit)
{
	static const char phrase[] = "This reverts commit ";
	const char *found = strstr(git_commit_message(commit), phrase);
	const char *digits = found ? found + strlen(phrase) : "";
	size_t length = strspn(digits, "0123456789abcdef");
	g_autoptr(git_commit) reverted = NULL;
	git_oid id;

	if (length < 7 || git_oid_fromstrn(&id, digits, length) < 0 ||
	    git_commit_lookup_prefix(&reverted, mirror->repository, &id, length) < 0)
		return NULL;
	return libgit_format_id(git_commit_id(reverted));
}

static char *patch_id(Mirror *mirror, git_tree *from, git_tree *to, const GPtrArray *paths)
{
	git_diff_options options = GIT_DIFF_OPTIONS_INIT;
	g_autoptr(git_diff) diff = NULL;
	git_oid id;

	/* Without context, as other commits may have changed the lines around. */
	options.context_lines = 0;
	options.flags = GIT_DIFF_DISABLE_PATHSPEC_MATCH;
	options.pathspec = (git_strarray){(char **)paths->pdata, paths->len};
	options.max_size = LARGEST_FILE;
	if (git_diff_tree_to_tree(&diff, mirror->repository, from, to, &options) < 0 ||
	    git_diff_patchid(&id, diff, NULL) < 0)
		return NULL;
	return libgit_format_id(&id);
}

/* Gives the id of the commit's patch, and that of its inverse too. Either may be NULL. */
static char *identify_patch(Mirror *mirror, git_commit *commit, char **backward)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(git_commit) parent = NULL;
	g_autoptr(git_tree) before = NULL, after = NULL;

	if (git_commit_parent(&parent, commit, 0) < 0 || git_commit_tree(&before, parent) < 0 ||
	    git_commit_tree(&after, commit) < 0 ||
	    !tree_diff(&(TreeDiff){mirror->repository, MOST_PATHS, paths}, before, after) ||
	    paths->len == 0)
		return NULL;
	*backward = patch_id(mirror, after, before, paths);
	return patch_id(mirror, before, after, paths);
}

char *commit_patch_id(Mirror *mirror, const char *commit)
{
	g_autoptr(git_commit) found = mirror_find_commit(mirror, commit, NULL);
	g_autofree char *backward = NULL;

	return found ? identify_patch(mirror, found, &backward) : NULL;
}

/* `undone_by` maps the id of a patch to the latest commit so far that it would undo. */
static const char *match_patch(Mirror *mirror, git_commit *commit, const char *id,
			       GHashTable *undone_by)
{
	char *backward = NULL;
	g_autofree char *forward = identify_patch(mirror, commit, &backward);
	const char *undone = forward ? g_hash_table_lookup(undone_by, forward) : NULL;
	if (backward)
		g_hash_table_insert(undone_by, backward, (char *)id);
	return undone;
}

GPtrArray *reverts_find(Mirror *mirror, const GPtrArray *commits)
{
	GPtrArray *reverted = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) undone_by =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (unsigned i = 0; i < commits->len; i++) {
		g_autoptr(git_commit) commit = mirror_find_commit(mirror, commits->pdata[i], NULL);
		char *named = commit ? read_message(mirror, commit) : NULL;
		const char *undone =
			commit ? match_patch(mirror, commit, commits->pdata[i], undone_by) : NULL;

		g_ptr_array_add(reverted, named ? named : g_strdup(undone));
	}
	return reverted;
}
