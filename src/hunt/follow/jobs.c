#include "hunt/follow/jobs.h"

#include "hunt/boards.h"
#include "hunt/follow/ledger.h"
#include "store/catalog.h"
#include "store/review.h"
#include "sys/log.h"

static bool check_names(const GPtrArray *jobs, GError **error)
{
	g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned i = 0; i < jobs->len; i++) {
		const Job *job = jobs->pdata[i];
		const char *other = g_hash_table_lookup(paths, job->name);

		if (other && !g_str_equal(other, job->path))
			return error_set(error, "%s and %s are both named \"%s\"; rename one",
					 other, job->path, job->name);
		g_hash_table_insert(paths, job->name, job->path);
	}
	return true;
}

static GPtrArray *load_jobs(const char *state, const char *const *paths, GError **error)
{
	g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_free);

	for (; *paths; paths++) {
		GPtrArray *more = job_load_all(*paths, state, error);

		if (!more)
			return NULL;
		g_ptr_array_extend_and_steal(jobs, more);
	}
	return check_names(jobs, error) ? g_steal_pointer(&jobs) : NULL;
}

GHashTable *follow_jobs(Store *store, const char *state, const char *const *paths,
			bool is_asked_for, GError **error)
{
	g_autoptr(GPtrArray) jobs = load_jobs(state, paths, error);
	g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);

	if (!jobs)
		return NULL;
	store_begin(store);
	for (unsigned i = 0; i < jobs->len; i++) {
		const Job *job = jobs->pdata[i];
		g_autoptr(json_t) snapshot = job_to_json(job);
		int64_t id = store_job(store, job->name);

		g_hash_table_insert(followed, ID_TO_KEY(id),
				    ID_TO_KEY(store_config(store, id, snapshot, true)));
		store_watch_request(store, id);
		store_review_poll_now(store, id);
		if (is_asked_for)
			ledger_wake(store, id);
		boards_revive(store, job, false);
	}
	return store_commit(store, error) ? g_steal_pointer(&followed) : NULL;
}

bool follow_edited_boards(Engine *engine, HuntRow *row, int64_t newest)
{
	Store *store = engine_store(engine);

	if (row->attached || !newest || newest == row->config)
		return false;

	g_autoptr(json_t) own = store_config_snapshot(store, row->config);
	g_autoptr(json_t) now = store_config_snapshot(store, newest);
	json_t *boards = json_object_get(now, "boards");

	if (!boards || !json_equal(json_object_get(own, "path"), json_object_get(now, "path")) ||
	    json_equal(json_object_get(own, "boards"), boards))
		return false;
	json_object_set(own, "boards", boards);
	row->config = store_config(store, row->job, own, false);
	store_hunt_set_config(store, row->id, row->config);
	store_hunt_set_problem(store, row->id, NULL);
	log_info("hunt %" G_GINT64_FORMAT " goes on with the job's present boards", row->id);
	return true;
}

static void end_hunt(Store *store, const HuntRow *hunt)
{
	g_autoptr(Arena) arena = arena_new();
	Stretches held = store_ledger_of_hunt(store, arena, hunt->id, 0);
	Watch watch = store_watch(store, hunt->job);

	/* The baseline has not passed those that are ahead, so they need no entry. */
	for (EACH_STRETCH(each, held)) {
		each->hunt = 0;
		if (stretch_is_ahead(each, &watch))
			store_ledger_remove(store, each->id);
		else
			stretch_wake(store, each);
	}
	store_hunt_enter(store, hunt->id, HUNT_CANCELLED, "the daemon no longer follows its job");
	log_info("hunt %" G_GINT64_FORMAT " ends, as its job is no longer followed", hunt->id);
	watch.hunt = watch.hunt == hunt->id ? 0 : watch.hunt;
	watch.has_more = false;
	store_watch_save(store, &watch);
}

bool follow_end_other_jobs(Store *store, GHashTable *followed, GError **error)
{
	if (g_hash_table_size(followed) == 0)
		return true;
	store_begin(store);

	g_autoptr(GArray) hunts = store_hunts(store, HUNT_RUNNING);
	for (unsigned i = 0; i < hunts->len; i++) {
		const HuntRow *hunt = &g_array_index(hunts, HuntRow, i);

		/* A job that was handed to this daemon is as good as followed. */
		if (!hunt->is_requested && !g_hash_table_contains(followed, ID_TO_KEY(hunt->job)) &&
		    !store_watch(store, hunt->job).requested)
			end_hunt(store, hunt);
	}
	return store_commit(store, error);
}
