#include "hunt/edits.h"

#include "hunt/ledger.h"
#include "store/catalog.h"
#include "sys/log.h"

bool edits_follow_boards(Engine *engine, HuntRow *row, int64_t newest)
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

bool edits_end_other_jobs(Store *store, GHashTable *followed, GError **error)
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
