/* Creating and opening mirrors. All that changes one is in fetch.c. */
#include "repo/git.h"
#include "state/paths.h"
#include "sys/file.h"
#include "sys/lock.h"
#include "sys/text.h"

enum { DEFAULT_TIME_LIMIT = 3600 };

static const char *const settings[][2] = {
	/* A commit that a force-push dropped may still be in a hunt or a report. */
	{"gc.pruneExpire", "never"},
	/* Housekeeping stays under the lock and the time limit of the fetch. */
	{"gc.autoDetach", "false"},
	{"maintenance.autoDetach", "false"},
	/* Walks are bounded by their range, so a graph of all history would only cost time. */
	{"gc.writeCommitGraph", "false"},
	{"fetch.writeCommitGraph", "false"},
	/* A pack arrives whole or not at all, so a commit is never there without its files. */
	{"fetch.unpackLimit", "1"},
	{"core.hooksPath", "/dev/null"},
};

static char *folder_for(const char *state, const char *url, const char *label)
{
	g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, url, -1);
	g_autofree char *name = g_path_get_basename(label);

	if (g_str_has_suffix(name, ".git"))
		name[strlen(name) - strlen(".git")] = '\0';
	g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_');

	g_autofree char *relative =
		state_entry(state, STATE_MIRRORS, "%.40s-%.16s.git", name, hash);
	return g_canonicalize_filename(relative, NULL);
}

char *mirror_objects_folder(const char *state, const char *url)
{
	g_autofree char *label = text_redact(url);
	g_autofree char *folder = folder_for(state, url, label);

	return g_build_filename(folder, "objects", NULL);
}

static Mirror *mirror_new(const char *state, const char *url)
{
	Mirror *mirror = g_new0(Mirror, 1);

	libgit_start();
	mirror->state = g_strdup(state);
	mirror->url = g_strdup(url);
	mirror->label = text_redact(url);
	mirror->folder = folder_for(state, url, mirror->label);
	mirror->time_limit = DEFAULT_TIME_LIMIT;
	mirror->local_path = *url == '/' ? g_strdup(url) : g_filename_from_uri(url, NULL, NULL);
	/* A bundle is fetched like a remote. */
	if (mirror->local_path && g_file_test(mirror->local_path, G_FILE_TEST_IS_REGULAR))
		g_clear_pointer(&mirror->local_path, g_free);
	return mirror;
}

void mirror_free(Mirror *mirror)
{
	if (!mirror)
		return;
	git_mailmap_free(mirror->mailmap);
	git_repository_free(mirror->repository);
	g_free(mirror->state);
	g_free(mirror->url);
	g_free(mirror->label);
	g_free(mirror->local_path);
	g_free(mirror->folder);
	g_free(mirror);
}

static bool initialise(const char *folder, GError **error)
{
	g_autoptr(git_repository) repository = NULL;
	g_autoptr(git_config) config = NULL;

	if (git_repository_init(&repository, folder, true) < 0 ||
	    git_repository_config(&config, repository) < 0)
		return libgit_fail(error, "cannot create %s", folder);
	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
		if (git_config_set_string(config, settings[i][0], settings[i][1]) < 0)
			return libgit_fail(error, "cannot configure %s", folder);
	return true;
}

static bool create(const Mirror *mirror, GError **error)
{
	g_autofree char *parent = g_path_get_dirname(mirror->folder);
	g_autofree char *lock_path = g_build_filename(parent, "create.lock", NULL);
	g_autofree char *aside = g_strconcat(mirror->folder, ".new", NULL);

	if (!file_make_folder(parent, error))
		return false;

	g_auto(Fd) lock = lock_take(lock_path, error);
	if (lock < 0)
		return false;
	return g_file_test(mirror->folder, G_FILE_TEST_EXISTS) ||
	       (file_remove_tree(aside, error) && initialise(aside, error) &&
		file_rename(aside, mirror->folder, error));
}

static bool open_repository(Mirror *mirror, GError **error)
{
	if (git_repository_open_bare(&mirror->repository, mirror->folder) < 0)
		return libgit_fail(error,
				   "cannot open the mirror %s (remove it to have it made anew)",
				   mirror->folder);
	return true;
}

Mirror *mirror_open(const char *state, const char *url, GError **error)
{
	g_autoptr(Mirror) mirror = mirror_new(state, url);

	if (!g_file_test(mirror->folder, G_FILE_TEST_EXISTS) && !create(mirror, error))
		return NULL;
	return open_repository(mirror, error) ? g_steal_pointer(&mirror) : NULL;
}

Mirror *mirror_open_existing(const char *state, const char *url, GError **error)
{
	g_autoptr(Mirror) mirror = mirror_new(state, url);

	if (!g_file_test(mirror->folder, G_FILE_TEST_EXISTS)) {
		error_set(error, "%s has not been fetched into %s", mirror->label, state);
		return NULL;
	}
	return open_repository(mirror, error) ? g_steal_pointer(&mirror) : NULL;
}

void mirror_set_time_limit(Mirror *mirror, double seconds)
{
	mirror->time_limit = seconds;
}

git_commit *mirror_find_commit(Mirror *mirror, const char *commit, GError **error)
{
	git_commit *found = NULL;
	git_oid id;

	if (!libgit_parse_id(commit, &id))
		error_set(error, "\"%s\" is not the full id of a commit", commit);
	else if (git_commit_lookup(&found, mirror->repository, &id) < 0)
		libgit_fail(error, "cannot read commit %s in the mirror of %s", commit,
			    mirror->label);
	return found;
}

bool mirror_has_commit(Mirror *mirror, const char *commit)
{
	g_autoptr(git_commit) found = mirror_find_commit(mirror, commit, NULL);

	return found != NULL;
}
