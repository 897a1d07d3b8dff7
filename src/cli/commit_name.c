#include "cli/commit_name.h"

#include "job/job.h"
#include "repo/mirror.h"
#include "report/choose.h"
#include "store/catalog.h"
#include "store/measured.h"

static bool is_measured(Store *store, const char *commit, const char *job)
{
	g_autoptr(Arena) arena = arena_new();
	size_t count = 0;

	store_points_at(store, arena, &(MeasuredFilter){commit, job}, &count);
	return count > 0;
}

static void add_once(GPtrArray *ids, const char *id)
{
	if (id && !g_ptr_array_find_with_equal_func(ids, id, g_str_equal, NULL))
		g_ptr_array_add(ids, g_strdup(id));
}

static void add_meanings(GPtrArray *ids, const Job *job, const char *state, const char *name)
{
	for (size_t i = 0; job && i < job->component_count; i++) {
		g_autoptr(Mirror) mirror =
			mirror_open_existing(state, job->components[i].repo, NULL);
		g_autofree char *id = mirror ? mirror_look_up(mirror, name) : NULL;

		add_once(ids, id);
	}
}

/* Many repositories have a "main", so one that was measured goes before those that were not. */
static bool look_up(Store *store, const char *state, const char *name, const char *job,
		    char **commit, GError **error)
{
	g_autoptr(GArray) configs = store_last_configs(store, job);
	g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
	const char *chosen = NULL;

	for (unsigned i = 0; i < configs->len; i++) {
		g_autoptr(json_t) snapshot =
			store_config_snapshot(store, g_array_index(configs, int64_t, i));
		g_autoptr(Job) stored = job_from_json(snapshot, NULL);

		add_meanings(ids, stored, state, name);
	}

	/* Profiles that were imported leave a mirror, but no job file. */
	g_auto(GStrv) mirrored = ids->len ? NULL : mirrors_look_up(state, name);
	for (char **id = mirrored; mirrored && *id; id++)
		add_once(ids, *id);
	for (unsigned i = 0; i < ids->len; i++) {
		if (!is_measured(store, ids->pdata[i], job))
			continue;
		if (chosen)
			return error_set(error,
					 "\"%s\" is %.12s in one repository and %.12s in another; "
					 "give the id%s",
					 name, chosen, (char *)ids->pdata[i],
					 job ? "" : ", or --job");
		chosen = ids->pdata[i];
	}
	*commit = g_strdup(chosen ? chosen : ids->len ? ids->pdata[0] : NULL);
	return store_check(store, error);
}

bool cli_find_commit(const Cli *cli, const char *argument, const char *job, char **commit,
		     GError **error)
{
	*commit = NULL;
	if (g_str_equal(argument, "-") || g_file_test(argument, G_FILE_TEST_EXISTS))
		return true;

	/* Whoever then reads the commit or the file tells what is missing. */
	g_autoptr(Store) store = store_open(cli->state, STORE_READ, NULL);
	bool is_id = report_check_id(argument, NULL);

	if (store && !(is_id && is_measured(store, argument, job)) &&
	    !look_up(store, cli->state, argument, job, commit, error))
		return false;
	if (!*commit && is_id)
		*commit = g_strdup(argument);
	return true;
}
