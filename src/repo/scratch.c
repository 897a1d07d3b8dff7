#include "repo/scratch.h"

#include "repo/series.h"
#include "sys/text.h"

enum { MOST_CONFLICTS_NAMED = 20, LONGEST_PATH = 200 };

git_commit *scratch_commit(Mirror *mirror, const ScratchCommit *commit, GError **error)
{
	/* Dated like its parent, so that the id repeats. */
	git_time_t date = git_commit_time(commit->parent);
	g_autoptr(git_signature) author = NULL;
	g_autoptr(git_signature) committer = NULL;
	g_autoptr(git_tree) tree = NULL;
	git_commit *made = NULL;
	git_oid id;

	/* An author whom git cannot spell is no reason to refuse the work. */
	if (commit->author_name && commit->author_email)
		git_signature_new(&author, commit->author_name, commit->author_email, date, 0);
	if (git_signature_new(&committer, "bisect", SERIES_OWN_EMAIL, date, 0) < 0 ||
	    git_tree_lookup(&tree, mirror->repository, commit->tree) < 0 ||
	    git_commit_create_v(&id, mirror->repository, NULL, author ? author : committer,
				committer, commit->encoding, commit->message, tree,
				commit->merged ? 2 : 1, commit->parent, commit->merged) < 0 ||
	    git_commit_lookup(&made, mirror->repository, &id) < 0)
		libgit_fail(error, "cannot write to %s", mirror->folder);
	return made;
}

bool commit_is_scratch(const git_commit *commit)
{
	return g_str_equal(git_commit_committer(commit)->email, SERIES_OWN_EMAIL);
}

char *conflicts_describe(const char *const *paths)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	GString *text = g_string_new(NULL);

	for (; *paths; paths++) {
		g_autofree char *path = text_clean_line(*paths, LONGEST_PATH);

		if (g_hash_table_add(seen, (char *)*paths) &&
		    g_hash_table_size(seen) <= MOST_CONFLICTS_NAMED)
			g_string_append_printf(text, "%s%s", text->len ? ", " : "", path);
	}
	if (g_hash_table_size(seen) > MOST_CONFLICTS_NAMED)
		g_string_append_printf(text, " and %u more",
				       g_hash_table_size(seen) - MOST_CONFLICTS_NAMED);
	return g_string_free(text, FALSE);
}

bool scratch_write_tree(Mirror *mirror, git_index *index, git_oid *tree, char **conflicts,
			GError **error)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new();

	if (!git_index_has_conflicts(index))
		return git_index_write_tree_to(tree, index, mirror->repository) == 0 ||
		       libgit_fail(error, "cannot write to %s", mirror->folder);
	for (size_t i = 0; i < git_index_entrycount(index); i++)
		if (git_index_entry_is_conflict(git_index_get_byindex(index, i)))
			g_ptr_array_add(paths, (char *)git_index_get_byindex(index, i)->path);
	g_ptr_array_add(paths, NULL);
	*conflicts = conflicts_describe((const char *const *)paths->pdata);
	return true;
}
