#include "repo/submodule.h"

GPtrArray *submodule_list(git_index *index)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	for (size_t i = 0; i < git_index_entrycount(index); i++) {
		const git_index_entry *entry = git_index_get_byindex(index, i);

		if (entry->mode == GIT_FILEMODE_COMMIT)
			g_ptr_array_add(paths, g_strdup(entry->path));
	}
	return paths;
}

/* A setting of the submodule at `path`, or NULL. It lives as long as the snapshot. */
static const char *find_setting(git_config *snapshot, const char *path, const char *key)
{
	g_autoptr(git_config_iterator) iterator = NULL;
	git_config_entry *entry;
	const char *value = NULL;

	if (git_config_iterator_glob_new(&iterator, snapshot, "^submodule\\..*\\.path$") < 0)
		return NULL;
	while (git_config_next(&entry, iterator) == 0) {
		if (g_strcmp0(entry->value, path) != 0)
			continue;

		int stem = (int)(strlen(entry->name) - strlen("path"));
		g_autofree char *name = g_strdup_printf("%.*s%s", stem, entry->name, key);
		return git_config_get_string(&value, snapshot, name) == 0 ? value : NULL;
	}
	return NULL;
}

/* git takes a relative URL from where the parent was cloned from, else from the parent itself. */
static char *base_url(const Mirror *parent)
{
	g_auto(CommandResult) result = {0};

	if (parent->local_path &&
	    program_run_git(parent->local_path, ARGUMENTS("config", "--local", "remote.origin.url"),
			    &(Command){.time_limit = parent->time_limit}, &result, NULL) &&
	    command_succeeded(&result) && result.output->str[0] != '.')
		return g_strdup(g_strchomp(result.output->str));
	return g_strdup(parent->url);
}

static char *absolute_url(const Mirror *parent, const char *url)
{
	if (!g_str_has_prefix(url, "./") && !g_str_has_prefix(url, "../"))
		return g_strdup(url);

	g_autofree char *base = base_url(parent);
	char separator = '/';

	while (g_str_has_suffix(base, "/"))
		base[strlen(base) - 1] = '\0';
	for (; g_str_has_prefix(url, "./") || g_str_has_prefix(url, "../");
	     url = strchr(url, '/') + 1) {
		char *last = strrchr(base, '/') ? strrchr(base, '/') : strrchr(base, ':');

		if (url[1] == '.' && last) {
			separator = *last;
			*last = '\0';
		}
	}
	return g_strdup_printf("%s%c%s", base, separator, url);
}

static Mirror *open_with_commit(const Mirror *parent, const char *url, const char *commit,
				GError **error)
{
	g_autoptr(Mirror) mirror = mirror_open(parent->state, url, error);

	if (!mirror)
		return NULL;
	mirror_set_time_limit(mirror, parent->time_limit);
	if (!mirror_has_commit(mirror, commit) && !mirror_fetch(mirror, error))
		return NULL;

	g_autofree char *kept = mirror_resolve(mirror, commit, error);
	return kept ? g_steal_pointer(&mirror) : NULL;
}

/* The user's own copy of the submodule needs no network, and has commits that are not pushed. */
static Mirror *open_users_copy(const Mirror *parent, const char *path, const char *commit)
{
	if (!parent->local_path)
		return NULL;

	g_autofree char *folder = g_build_filename(parent->local_path, path, NULL);
	g_autofree char *git_dir = g_build_filename(folder, ".git", NULL);
	if (!g_file_test(git_dir, G_FILE_TEST_EXISTS))
		return NULL;
	return open_with_commit(parent, folder, commit, NULL);
}

bool submodule_open(const Mirror *parent, const char *folder, const char *path, const char *commit,
		    Mirror **mirror, GError **error)
{
	g_autofree char *file = g_build_filename(folder, ".gitmodules", NULL);
	g_autoptr(git_config) config = NULL, snapshot = NULL;

	if (git_config_open_ondisk(&config, file) < 0 || git_config_snapshot(&snapshot, config) < 0)
		return libgit_fail(error, "cannot read .gitmodules");

	const char *url = find_setting(snapshot, path, "url");
	if (!url || g_strcmp0(find_setting(snapshot, path, "update"), "none") == 0)
		return true;
	*mirror = open_users_copy(parent, path, commit);
	if (!*mirror) {
		g_autofree char *absolute = absolute_url(parent, url);
		*mirror = open_with_commit(parent, absolute, commit, error);
	}
	return *mirror != NULL;
}
