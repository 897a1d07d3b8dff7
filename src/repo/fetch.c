/* Brings commits into a mirror and keeps them there. */
#include "repo/original.h"
#include "repo/scratch.h"
#include "state/paths.h"
#include "sys/lock.h"

#include <fcntl.h>
#include <unistd.h>

#define HEAD_REFERENCE "refs/remotes/origin/HEAD"
#define OTHER_REFERENCES "refs/bisect/fetched/"

/* The lock on a mirror, with a mark that outlives a holder who did not finish. */
typedef struct {
	Fd lock;
	char *mark;
	bool finished;
} Update;

static void update_end(Update *update)
{
	if (update->finished)
		unlink(update->mark);
	g_free(update->mark);
	fd_close(&update->lock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Update, update_end)

/* A git that was killed leaves lock files, which would fail every later fetch. */
static bool remove_leftovers(const char *folder, GError **error)
{
	g_auto(GStrv) files = file_list_tree(folder, error);

	for (char **file = files; files && *file; file++) {
		g_autofree char *path = g_build_filename(folder, *file, NULL);

		if (g_str_has_suffix(*file, ".lock") || g_str_equal(*file, "packed-refs.new") ||
		    g_str_has_prefix(*file, "objects/pack/tmp_"))
			unlink(path);
	}
	return files != NULL;
}

static bool update_begin(const Mirror *mirror, Update *update, GError **error)
{
	g_autofree char *lock_path = g_strconcat(mirror->folder, ".lock", NULL);

	update->lock = lock_take(lock_path, error);
	if (update->lock < 0)
		return false;
	update->mark = g_build_filename(mirror->folder, "bisect-updating", NULL);
	if (access(update->mark, F_OK) == 0)
		return remove_leftovers(mirror->folder, error);

	g_auto(Fd) mark = open(update->mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	return mark >= 0 || error_set_errno(error, "cannot write %s", update->mark);
}

static bool explain_failure(const Mirror *mirror, const CommandResult *result, GError **error)
{
	g_autofree char *cause = program_describe_failure(result);

	if (strstr(cause, "mismatched algorithms") || strstr(cause, "object format"))
		return error_set(error, "%s uses SHA-256 ids; only SHA-1 repositories can be read",
				 mirror->label);
	if (strstr(cause, "shallow roots"))
		return error_set(error, "%s is shallow and lacks history; name a full repository",
				 mirror->label);
	if (strstr(cause, "not our ref") || strstr(cause, "unadvertised object") ||
	    strstr(cause, "couldn't find remote ref"))
		return error_set(error, "%s does not have it: %s", mirror->label, cause);
	return error_set_code(error, ERROR_TRANSIENT, "cannot fetch %s: %s", mirror->label, cause);
}

static bool fetch(Mirror *mirror, const char *const *refspecs, GError **error)
{
	g_autofree char *git_dir = g_strconcat("GIT_DIR=", mirror->folder, NULL);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_auto(CommandResult) result = {0};
	g_auto(Update) update = {.lock = -1};

	g_strv_builder_add_many(builder, "-c", "protocol.version=2", "fetch", "--no-tags",
				"--prune", "--no-recurse-submodules", "--no-progress", "--",
				mirror->url, NULL);
	g_strv_builder_addv(builder, (const char **)refspecs);

	g_auto(GStrv) arguments = g_strv_builder_end(builder);
	const Command extra = {.time_limit = mirror->time_limit, .env = ARGUMENTS(git_dir)};
	if (!update_begin(mirror, &update, error) ||
	    !program_run_git(mirror->folder, (const char *const *)arguments, &extra, &result,
			     error))
		return false;
	/* git only warns when it turns down the branches of a shallow remote. */
	update.finished =
		command_succeeded(&result) && !strstr(result.errors->str, "shallow roots");
	return update.finished || explain_failure(mirror, &result, error);
}

bool mirror_fetch(Mirror *mirror, GError **error)
{
	if (mirror->local_path && !original_check(mirror->local_path, error))
		return false;
	return fetch(mirror, ARGUMENTS("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"),
		     error);
}

static char *keep_reference(const git_oid *id)
{
	return g_strconcat("refs/keep/", git_oid_tostr_s(id), NULL);
}

static int set_reference(git_repository *repository, const char *name, const git_oid *id)
{
	g_autoptr(git_reference) reference = NULL;

	return git_reference_create(&reference, repository, name, id, true, NULL);
}

static int move_newest(git_repository *repository, const git_commit *commit)
{
	const git_oid *id = git_commit_id(commit);
	g_autoptr(git_commit) newest = NULL;
	git_oid newest_id;

	if (commit_is_scratch(commit))
		return 0;
	if (git_reference_name_to_id(&newest_id, repository, NEWEST_REFERENCE) < 0 ||
	    git_commit_lookup(&newest, repository, &newest_id) < 0)
		return set_reference(repository, NEWEST_REFERENCE, id);
	if (git_commit_time(commit) < git_commit_time(newest))
		return 0;
	if (git_graph_descendant_of(repository, id, &newest_id) == 1) {
		/* So that a branch that is followed for years needs one reference. */
		g_autofree char *redundant = keep_reference(&newest_id);
		git_reference_remove(repository, redundant);
	} else if (git_commit_time(commit) == git_commit_time(newest)) {
		return 0;
	}
	return set_reference(repository, NEWEST_REFERENCE, id);
}

static bool keep(Mirror *mirror, const char *id, GError **error)
{
	g_autoptr(git_commit) commit = mirror_find_commit(mirror, id, error);
	g_auto(Update) update = {.lock = -1};
	git_oid kept;

	if (!commit)
		return false;

	g_autofree char *name = keep_reference(git_commit_id(commit));
	if (git_reference_name_to_id(&kept, mirror->repository, name) == 0)
		return true;
	if (!update_begin(mirror, &update, error))
		return false;
	update.finished = set_reference(mirror->repository, name, git_commit_id(commit)) == 0 &&
			  move_newest(mirror->repository, commit) == 0;
	return update.finished || libgit_fail(error, "cannot write to %s", mirror->folder);
}

static char *resolve_locally(Mirror *mirror, const char *revision, GError **error)
{
	g_autoptr(GError) failure = NULL;
	char *id = original_parse_revision(mirror->local_path, mirror->label, revision, &failure);

	if (!id && !error_is(failure, ERROR_INTERRUPTED)) {
		/* Like `git switch`, take a branch that only the clone's origin has. */
		g_autofree char *tracking = g_strconcat("refs/remotes/origin/", revision, NULL);
		id = original_parse_revision(mirror->local_path, mirror->label, tracking, NULL);
	}
	if (!id && original_check(mirror->local_path, error))
		g_propagate_error(error, g_steal_pointer(&failure));
	return id;
}

static const char *without_origin(const char *revision)
{
	return g_str_has_prefix(revision, "origin/") ? strchr(revision, '/') + 1 : revision;
}

/* Such as a pull request's, which no clone brings along. */
static bool is_other_reference(const char *name)
{
	int is_valid = 0;

	return g_str_has_prefix(name, "refs/") && !g_str_has_prefix(name, "refs/heads/") &&
	       !g_str_has_prefix(name, "refs/tags/") &&
	       git_reference_name_is_valid(&is_valid, name) == 0 && is_valid;
}

/* Reads a revision as a fresh clone of the remote would. */
static char *resolve_remotely(Mirror *mirror, const char *revision, GError **error)
{
	const char *bare = without_origin(revision);
	g_autofree char *name = g_strndup(bare, strcspn(bare, "~^:"));
	git_oid id;

	if (libgit_parse_id(revision, &id))
		return libgit_format_id(&id);

	bool is_head = g_str_equal(name, "HEAD") || g_str_equal(name, "@");
	if (!is_head && !is_other_reference(name))
		return original_parse_revision(mirror->folder, mirror->label, bare, error);

	g_autofree char *ours =
		is_head ? g_strdup(HEAD_REFERENCE) : g_strconcat(OTHER_REFERENCES, name, NULL);
	g_autofree char *refspec = g_strconcat("+", is_head ? "HEAD" : name, ":", ours, NULL);
	g_autofree char *spelling = g_strconcat(ours, bare + strlen(name), NULL);

	if (fetch(mirror, ARGUMENTS(refspec), error))
		return original_parse_revision(mirror->folder, mirror->label, spelling, error);
	error_prefix(error, "%s", name);
	return NULL;
}

char *mirror_resolve_unlanded(Mirror *mirror, const char *revision, GError **error)
{
	g_autofree char *id = NULL;

	if (mirror_has_commit(mirror, revision))
		id = g_ascii_strdown(revision, -1);
	else if (mirror->local_path)
		id = resolve_locally(mirror, revision, error);
	else
		id = resolve_remotely(mirror, revision, error);
	if (!id)
		return NULL;
	if (!mirror_has_commit(mirror, id)) {
		if ((mirror->local_path && !original_check(mirror->local_path, error)) ||
		    !fetch(mirror, ARGUMENTS(id), error)) {
			error_prefix(error, "commit %s", id);
			return NULL;
		}
	}
	return g_steal_pointer(&id);
}

char *mirror_resolve(Mirror *mirror, const char *revision, GError **error)
{
	g_autofree char *id = mirror_resolve_unlanded(mirror, revision, error);

	return id && keep(mirror, id, error) ? g_steal_pointer(&id) : NULL;
}

char *mirror_look_up(Mirror *mirror, const char *revision)
{
	char *id = mirror->local_path ? resolve_locally(mirror, revision, NULL) : NULL;

	return id ? id
		  : original_parse_revision(mirror->folder, mirror->label, without_origin(revision),
					    NULL);
}

char **mirrors_look_up(const char *state, const char *revision)
{
	g_autofree char *folder = state_folder(state, STATE_MIRRORS);
	g_auto(GStrv) names = file_list(folder, NULL);
	g_autoptr(GStrvBuilder) ids = g_strv_builder_new();

	libgit_start();
	for (char **name = names; names && *name; name++) {
		g_autofree char *path = g_build_filename(folder, *name, NULL);
		g_autofree char *id = g_str_has_suffix(*name, ".git")
					      ? original_parse_revision(path, *name, revision, NULL)
					      : NULL;

		if (id)
			g_strv_builder_add(ids, id);
	}
	return g_strv_builder_end(ids);
}
