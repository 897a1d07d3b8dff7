#include "hunt/followed.h"

#include "hunt/boards.h"
#include "hunt/ledger.h"
#include "store/catalog.h"
#include "store/review.h"
#include "store/watch.h"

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
