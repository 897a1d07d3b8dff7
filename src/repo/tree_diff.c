#include "repo/tree_diff.h"

/* So that a hostile commit cannot exhaust the stack. */
enum { MOST_DEPTH = 64 };

/* Either tree may be NULL. */
static bool compare_trees(TreeDiff *diff, const git_tree *before, const git_tree *after,
			  const char *folder, unsigned depth);

static bool is_folder(const git_tree_entry *entry)
{
	return entry && git_tree_entry_type(entry) == GIT_OBJECT_TREE;
}

static bool open_subtree(git_tree **tree, git_repository *repository, const git_tree_entry *entry)
{
	return !is_folder(entry) ||
	       git_tree_lookup(tree, repository, git_tree_entry_id(entry)) == 0;
}

/* One of the entries may be NULL. */
static bool compare_entries(TreeDiff *diff, const git_tree_entry *before,
			    const git_tree_entry *after, const char *folder, unsigned depth)
{
	if (before && after && git_oid_equal(git_tree_entry_id(before), git_tree_entry_id(after)) &&
	    git_tree_entry_filemode(before) == git_tree_entry_filemode(after))
		return true;

	g_autofree char *path =
		g_build_path("/", folder, git_tree_entry_name(before ? before : after), NULL);
	g_autoptr(git_tree) old_tree = NULL, new_tree = NULL;
	bool has_file = (before && !is_folder(before)) || (after && !is_folder(after));

	if (has_file)
		g_ptr_array_add(diff->paths, g_strdup(path));
	if (!is_folder(before) && !is_folder(after))
		return diff->paths->len <= diff->most_paths;
	diff->swaps_file_and_folder |= has_file;
	return depth < MOST_DEPTH && open_subtree(&old_tree, diff->repository, before) &&
	       open_subtree(&new_tree, diff->repository, after) &&
	       compare_trees(diff, old_tree, new_tree, path, depth + 1);
}

static const git_tree_entry *find_namesake(const git_tree *tree, const git_tree_entry *entry)
{
	return tree ? git_tree_entry_byname(tree, git_tree_entry_name(entry)) : NULL;
}

static bool compare_trees(TreeDiff *diff, const git_tree *before, const git_tree *after,
			  const char *folder, unsigned depth)
{
	for (size_t i = 0; before && i < git_tree_entrycount(before); i++) {
		const git_tree_entry *entry = git_tree_entry_byindex(before, i);

		if (!compare_entries(diff, entry, find_namesake(after, entry), folder, depth))
			return false;
	}
	for (size_t i = 0; after && i < git_tree_entrycount(after); i++) {
		const git_tree_entry *entry = git_tree_entry_byindex(after, i);

		if (!find_namesake(before, entry) &&
		    !compare_entries(diff, NULL, entry, folder, depth))
			return false;
	}
	return true;
}

bool tree_diff(TreeDiff *diff, const git_tree *before, const git_tree *after)
{
	return compare_trees(diff, before, after, "", 0);
}
