#include "repo/fix.h"

#include "repo/git.h"
#include "sys/file.h"
#include "sys/text.h"

enum { MAX_PATCH_SIZE = 256 << 20 };

static char *commit_tree(Mirror *mirror, const git_commit *base, const git_oid *tree_id,
			 GError **error)
{
	g_autoptr(git_signature) signature = NULL;
	g_autoptr(git_tree) tree = NULL;
	git_oid id;

	if (git_oid_equal(tree_id, git_commit_tree_id(base))) {
		error_set(error, "the fix changes nothing in %.12s",
			  git_oid_tostr_s(git_commit_id(base)));
		return NULL;
	}
	/* Dated like its base, so that the id repeats and it never becomes the newest commit. */
	if (git_signature_new(&signature, "bisect", "bisect@localhost", git_commit_time(base), 0) <
		    0 ||
	    git_tree_lookup(&tree, mirror->repository, tree_id) < 0 ||
	    git_commit_create_v(&id, mirror->repository, NULL, signature, signature, NULL,
				"Candidate fix\n", tree, 1, base) < 0) {
		libgit_fail(error, "cannot write to %s", mirror->folder);
		return NULL;
	}
	return libgit_format_id(&id);
}

/* Runs git on a private index, and gives its output. */
static char *run_on_index(Mirror *mirror, const char *index, const char *const *arguments,
			  GBytes *input, GError **error)
{
	g_autofree char *index_file = g_strconcat("GIT_INDEX_FILE=", index, NULL);
	g_autofree char *git_dir = g_strconcat("GIT_DIR=", mirror->folder, NULL);
	const Command extra = {.env = ARGUMENTS(index_file, git_dir),
			       .input = input,
			       .time_limit = mirror->time_limit};
	g_auto(CommandResult) result = {0};

	if (!program_run_git(mirror->folder, arguments, &extra, &result, error))
		return NULL;
	if (command_succeeded(&result))
		return g_strdup(g_strchomp(result.output->str));

	g_autofree char *cause = program_describe_failure(&result);
	error_set(error, "%s", cause);
	return NULL;
}

/* The git program applies it: libgit2 takes neither a series of patches nor a plain diff -u. */
static char *patched_tree(Mirror *mirror, const char *base, GBytes *patch, GError **error)
{
	g_autofree char *folder = g_dir_make_tmp("bisect-fix-XXXXXX", error);

	if (!folder)
		return NULL;

	g_autofree char *index = g_build_filename(folder, "index", NULL);
	g_autofree char *read =
		run_on_index(mirror, index, ARGUMENTS("read-tree", base), NULL, error);
	g_autofree char *applied =
		read ? run_on_index(mirror, index,
				    ARGUMENTS("apply", "--cached", "--whitespace=nowarn"), patch,
				    error)
		     : NULL;
	char *tree =
		applied ? run_on_index(mirror, index, ARGUMENTS("write-tree"), NULL, error) : NULL;

	file_remove_tree(folder, NULL);
	return tree;
}

/* A patch keeps its bytes, unless an editor or a shell rewrote all of it with a BOM or CRLF. */
static GBytes *read_patch(const char *path, GError **error)
{
	size_t size;
	g_autofree char *bytes = file_read(path, MAX_PATCH_SIZE, &size, error);

	if (!bytes)
		return NULL;

	g_autofree char *text = text_unmark(bytes, size, error);
	if (!text) {
		error_prefix(error, "%s", path);
		return NULL;
	}

	GString *patch = g_string_new(text);
	if (text[strcspn(text, "\r\n")] == '\r')
		g_string_replace(patch, "\r\n", "\n", 0);
	if (!g_str_has_suffix(patch->str, "\n"))
		g_string_append_c(patch, '\n');
	return g_string_free_to_bytes(patch);
}

char *fix_apply_patch(Mirror *mirror, const char *base, const char *path, GError **error)
{
	g_autoptr(git_commit) parent = mirror_find_commit(mirror, base, error);
	g_autoptr(GBytes) patch = parent ? read_patch(path, error) : NULL;
	git_oid tree_id = {0};

	if (!patch)
		return NULL;

	g_autofree char *tree = patched_tree(mirror, base, patch, error);
	if (!tree) {
		error_prefix(error, "%s does not apply to %.12s", path, base);
		return NULL;
	}
	libgit_parse_id(tree, &tree_id);
	return commit_tree(mirror, parent, &tree_id, error);
}

static const char *find_conflict(git_index *index)
{
	for (size_t i = 0; i < git_index_entrycount(index); i++)
		if (git_index_entry_is_conflict(git_index_get_byindex(index, i)))
			return git_index_get_byindex(index, i)->path;
	return NULL;
}

char *fix_apply_commit(Mirror *mirror, const char *base, const char *commit, GError **error)
{
	g_autoptr(git_commit) parent = mirror_find_commit(mirror, base, error);
	g_autoptr(git_commit) fix = parent ? mirror_find_commit(mirror, commit, error) : NULL;
	g_autoptr(git_index) index = NULL;
	git_oid tree_id;

	if (!fix)
		return NULL;

	unsigned mainline = git_commit_parentcount(fix) > 1;
	if (git_cherrypick_commit(&index, mirror->repository, fix, parent, mainline, NULL) < 0)
		libgit_fail(error, "cannot apply %.12s to %.12s", commit, base);
	else if (git_index_has_conflicts(index))
		error_set(error, "%.12s does not apply to %.12s: they conflict in %s", commit, base,
			  find_conflict(index));
	else if (git_index_write_tree_to(&tree_id, index, mirror->repository) < 0)
		libgit_fail(error, "cannot write to %s", mirror->folder);
	else
		return commit_tree(mirror, parent, &tree_id, error);
	return NULL;
}
