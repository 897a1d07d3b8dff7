/*
 * Left to itself, libgit2 compares two whole trees, the index and the work tree, at several times
 * git's cost. So it is told which paths to look at: those that differ between the commits, and
 * those whose files no longer match the index.
 */
#include "repo/checkout.h"

#include "repo/submodule.h"
#include "repo/tree_diff.h"
#include "sys/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
	const char *folder;
	git_repository *repository;
	git_index *index;
} Checkout;

static void checkout_close(Checkout *checkout)
{
	git_index_free(checkout->index);
	git_repository_free(checkout->repository);
	checkout->index = NULL;
	checkout->repository = NULL;
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Checkout, checkout_close)

static bool checkout_open(Checkout *checkout, GError **error)
{
	libgit_start();
	if (git_repository_open_ext(&checkout->repository, checkout->folder,
				    GIT_REPOSITORY_OPEN_NO_SEARCH, NULL) < 0 ||
	    git_repository_index(&checkout->index, checkout->repository) < 0)
		return libgit_fail(error, "cannot open the checkout %s", checkout->folder);
	return true;
}

static char *git_file(const Checkout *checkout, const char *name)
{
	return g_build_filename(checkout->folder, ".git", name, NULL);
}

static char *read_git_file(const Checkout *checkout, const char *name)
{
	g_autofree char *path = git_file(checkout, name);
	char *text = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

static bool write_git_file(const Checkout *checkout, const char *name, const char *text,
			   GError **error)
{
	g_autofree char *path = git_file(checkout, name), *old = read_git_file(checkout, name);

	if (g_strcmp0(old, text) == 0)
		return true;
	/* Truncating or replacing a file makes some file systems flush it. */
	unlink(path);

	g_auto(Fd) fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	return (fd >= 0 && file_write_all(fd, text, strlen(text))) ||
	       error_set_errno(error, "cannot write %s", path);
}

/* For builds that ask `git describe`. */
static char *list_tags(Mirror *mirror)
{
	g_autoptr(git_reference_iterator) iterator = NULL;
	GString *tags = g_string_new(NULL);
	git_reference *tag;

	git_reference_iterator_glob_new(&iterator, mirror->repository, "refs/tags/*");
	for (; iterator && git_reference_next(&tag, iterator) == 0; git_reference_free(tag))
		if (git_reference_target(tag))
			g_string_append_printf(tags, "%s %s\n",
					       git_oid_tostr_s(git_reference_target(tag)),
					       git_reference_name(tag));
	return g_string_free(tags, FALSE);
}

static bool attach(Checkout *checkout, Mirror *mirror, GError **error)
{
	g_autofree char *alternates = g_strconcat(mirror->folder, "/objects\n", NULL);
	g_autofree char *head = read_git_file(checkout, "HEAD");
	g_autofree char *tags = list_tags(mirror);
	g_autoptr(git_repository) created = NULL;

	if (!head && git_repository_init(&created, checkout->folder, false) < 0)
		return libgit_fail(error, "cannot create %s", checkout->folder);
	return write_git_file(checkout, "objects/info/alternates", alternates, error) &&
	       write_git_file(checkout, "packed-refs", tags, error) &&
	       checkout_open(checkout, error);
}

static int64_t nanoseconds(int64_t seconds, int64_t fraction)
{
	return seconds * 1000000000 + fraction;
}

static bool is_intact(const git_index_entry *entry, int folder, const struct stat *index)
{
	int64_t written = nanoseconds(entry->mtime.seconds, entry->mtime.nanoseconds);
	struct stat file;

	if (fstatat(folder, entry->path, &file, AT_SYMLINK_NOFOLLOW) != 0)
		return false;
	if (entry->mode == GIT_FILEMODE_COMMIT)
		return S_ISDIR(file.st_mode);
	/* A file as new as the index may have been changed within one tick of the clock. */
	return written == nanoseconds(file.st_mtim.tv_sec, file.st_mtim.tv_nsec) &&
	       written < nanoseconds(index->st_mtim.tv_sec, index->st_mtim.tv_nsec) &&
	       entry->ctime.seconds == file.st_ctim.tv_sec &&
	       entry->ctime.nanoseconds == file.st_ctim.tv_nsec &&
	       entry->file_size == (uint32_t)file.st_size;
}

static void list_touched(const Checkout *checkout, GPtrArray *paths)
{
	g_auto(Fd) folder = open(checkout->folder, O_PATH | O_CLOEXEC);
	struct stat index = {0};

	fstatat(folder, ".git/index", &index, 0);
	for (size_t i = 0; i < git_index_entrycount(checkout->index); i++) {
		const git_index_entry *entry = git_index_get_byindex(checkout->index, i);

		if (!is_intact(entry, folder, &index))
			g_ptr_array_add(paths, g_strdup(entry->path));
	}
}

/* Ties the index file to the tree that it was written for. */
static char *make_seal(const Checkout *checkout, const git_oid *tree)
{
	g_autofree char *path = git_file(checkout, "index");
	struct stat index = {0};

	stat(path, &index);
	return g_strdup_printf("%s %ju %jd.%ld\n", git_oid_tostr_s(tree), (uintmax_t)index.st_ino,
			       (intmax_t)index.st_mtim.tv_sec, index.st_mtim.tv_nsec);
}

/* The tree of the last switch, or NULL if that did not end or a build has changed the index. */
static git_tree *find_sealed_tree(const Checkout *checkout)
{
	g_autofree char *seal = read_git_file(checkout, "bisect-seal");
	git_tree *tree = NULL;
	git_oid id;

	if (!seal || strlen(seal) < GIT_OID_HEXSZ || git_oid_fromstr(&id, seal) < 0)
		return NULL;

	g_autofree char *expected = make_seal(checkout, &id);
	if (g_str_equal(seal, expected))
		git_tree_lookup(&tree, checkout->repository, &id);
	return tree;
}

/* libgit2 would leave their files behind. */
static bool remove_dropped_submodules(const Checkout *checkout, const git_tree *tree,
				      GError **error)
{
	g_autoptr(GPtrArray) paths = submodule_list(checkout->index);

	for (guint i = 0; i < paths->len; i++) {
		g_autofree char *folder = g_build_filename(checkout->folder, paths->pdata[i], NULL);
		g_autoptr(git_tree_entry) entry = NULL;
		bool stays = git_tree_entry_bypath(&entry, tree, paths->pdata[i]) == 0 &&
			     git_tree_entry_type(entry) == GIT_OBJECT_COMMIT;

		if (!stays && !file_remove_tree(folder, error))
			return false;
	}
	return true;
}

static bool update_files(const Checkout *checkout, git_tree *before, git_tree *after)
{
	git_checkout_options options = {.version = GIT_CHECKOUT_OPTIONS_VERSION,
					.checkout_strategy = GIT_CHECKOUT_FORCE |
							     GIT_CHECKOUT_NO_REFRESH |
							     GIT_CHECKOUT_DISABLE_PATHSPEC_MATCH};
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	TreeDiff diff = {checkout->repository, G_MAXUINT, paths};

	/* Given a list of paths, libgit2 loses a file that becomes a folder. */
	if (before && tree_diff(&diff, before, after) && !diff.swaps_file_and_folder) {
		list_touched(checkout, paths);
		if (paths->len == 0)
			return true;
		options.baseline = before;
		options.paths = (git_strarray){(char **)paths->pdata, paths->len};
	} else {
		options.baseline_index = checkout->index;
	}
	return git_checkout_tree(checkout->repository, (git_object *)after, &options) == 0;
}

static bool switch_files(Checkout *checkout, Mirror *mirror, const git_commit *commit,
			 GError **error)
{
	g_autofree char *head = g_strconcat(git_oid_tostr_s(git_commit_id(commit)), "\n", NULL);

	if (!attach(checkout, mirror, error))
		return false;

	g_autoptr(git_tree) before = find_sealed_tree(checkout), after = NULL;
	if (git_tree_lookup(&after, checkout->repository, git_commit_tree_id(commit)) < 0)
		return libgit_fail(error, "cannot read commit %.12s", head);
	if (!write_git_file(checkout, "bisect-seal", "", error) ||
	    !remove_dropped_submodules(checkout, after, error))
		return false;
	if (!update_files(checkout, before, after))
		return libgit_fail(error, "cannot check out %.12s in %s", head, checkout->folder);

	g_autofree char *seal = make_seal(checkout, git_tree_id(after));
	return write_git_file(checkout, "HEAD", head, error) &&
	       write_git_file(checkout, "bisect-seal", seal, error);
}

static bool switch_submodules(const Checkout *checkout, const Mirror *parent, GError **error)
{
	g_autoptr(GPtrArray) paths = submodule_list(checkout->index);
	bool described = git_index_get_bypath(checkout->index, ".gitmodules", 0) != NULL;

	for (guint i = 0; described && i < paths->len; i++) {
		const git_index_entry *entry =
			git_index_get_bypath(checkout->index, paths->pdata[i], 0);
		g_autofree char *commit = libgit_format_id(&entry->id);
		g_autofree char *folder = g_build_filename(checkout->folder, entry->path, NULL);
		g_autoptr(Mirror) mirror = NULL;

		if (!submodule_open(parent, checkout->folder, entry->path, commit, &mirror,
				    error) ||
		    (mirror && !checkout_switch(mirror, folder, commit, true, error)))
			return error_prefix(error, "submodule %s", entry->path);
	}
	return true;
}

bool checkout_switch(Mirror *mirror, const char *folder, const char *commit, bool submodules,
		     GError **error)
{
	g_autoptr(git_commit) target = mirror_find_commit(mirror, commit, error);
	g_auto(Checkout) checkout = {.folder = folder};

	if (!target)
		return false;

	/* A build can leave anything behind, so what cannot be switched is made anew. */
	g_autofree char *seal = read_git_file(&checkout, "bisect-seal");
	if (!seal || !*seal || !switch_files(&checkout, mirror, target, NULL)) {
		checkout_close(&checkout);
		if (!file_remove_tree(folder, error) ||
		    !switch_files(&checkout, mirror, target, error))
			return false;
	}
	return !submodules || switch_submodules(&checkout, mirror, error);
}

/* A walk over what git does not track. Unless it removes, it stops at the first find. */
typedef struct {
	bool removes, found;
} UntrackedWalk;

static bool walk_folder(const Checkout *checkout, const char *prefix, UntrackedWalk *walk,
			GError **error);

static bool walk_checkout(const char *folder, UntrackedWalk *walk, GError **error)
{
	g_auto(Checkout) checkout = {.folder = folder};

	return checkout_open(&checkout, error) && walk_folder(&checkout, "", walk, error);
}

static bool walk_path(const Checkout *checkout, const char *path, UntrackedWalk *walk,
		      GError **error)
{
	const git_index_entry *entry = git_index_get_bypath(checkout->index, path, 0);

	if (entry && entry->mode != GIT_FILEMODE_COMMIT)
		return true;

	g_autofree char *absolute = g_build_filename(checkout->folder, path, NULL);
	g_autofree char *git_dir = g_build_filename(absolute, ".git", NULL);
	g_autofree char *prefix = g_strconcat(path, "/", NULL);
	struct stat status;

	if (entry)
		return !g_file_test(git_dir, G_FILE_TEST_IS_DIR) ||
		       walk_checkout(absolute, walk, error);
	if (git_index_find_prefix(NULL, checkout->index, prefix) == 0 &&
	    lstat(absolute, &status) == 0 && S_ISDIR(status.st_mode))
		return walk_folder(checkout, prefix, walk, error);
	walk->found = true;
	return !walk->removes || file_remove_tree(absolute, error);
}

static bool walk_folder(const Checkout *checkout, const char *prefix, UntrackedWalk *walk,
			GError **error)
{
	g_autofree char *folder = g_build_filename(checkout->folder, prefix, NULL);
	g_auto(GStrv) names = file_list(folder, error);

	for (char **name = names; name && *name && (walk->removes || !walk->found); name++) {
		g_autofree char *path = g_strconcat(prefix, *name, NULL);

		if (!g_str_equal(path, ".git") && !walk_path(checkout, path, walk, error))
			return false;
	}
	return names != NULL;
}

bool checkout_clean(const char *folder, GError **error)
{
	return walk_checkout(folder, &(UntrackedWalk){.removes = true}, error);
}

bool checkout_is_clean(const char *folder)
{
	UntrackedWalk walk = {0};

	return walk_checkout(folder, &walk, NULL) && !walk.found;
}
