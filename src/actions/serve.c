#include "actions/serve.h"

#include "board/board.h"
#include "hunt/follow/jobs.h"
#include "hunt/hunt.h"
#include "hunt/plan.h"
#include "notify/deliver.h"
#include "review/work.h"
#include "scheduler/engine.h"
#include "state/locks.h"
#include "store/catalog.h"
#include "sys/log.h"

static const WorkKind *const kinds[] = {
	&hunts_work,       &probe_work,  &build_work,   &measure_work, &expand_work,
	&audit_work,       &revert_work, &pass_work,    &publish_work, &look_work,
	&review_poll_work, &review_work, &deliver_work, &gc_work,      NULL,
};

static double real_time(void)
{
	return (double)g_get_real_time() / G_USEC_PER_SEC;
}

static void forget(void *context)
{
	Service *service = context;

	g_hash_table_remove_all(service->hunts);
	g_hash_table_remove_all(service->run_recipes);
}

/* A command leaves the work of other hunts to whoever is the engine next. */
static bool answers_for(Engine *engine, const Attempt *attempt, bool started_here)
{
	for (const int64_t *id = service_of(engine)->awaited; id && *id; id++)
		if (attempt->hunt == *id)
			return true;
	return service_is_daemon(engine) || (!attempt->hunt && started_here);
}

static bool is_finished(Engine *engine, bool has_work, bool is_idle)
{
	const Service *service = service_of(engine);

	if (service_is_daemon(engine))
		return service->once && is_idle && !has_work;
	service->after_tick(service->data);
	return state_has_daemon(engine_state(engine)) ||
	       (hunts_are_over(engine_store(engine), service->awaited) && !has_work);
}

static void reload(Engine *engine)
{
	Service *service = service_of(engine);
	g_autoptr(GError) error = NULL;
	GHashTable *followed = follow_jobs(engine_store(engine), engine_state(engine),
					   service->job_paths, true, &error);

	if (!followed) {
		log_error("%s\nThe jobs stay as they were.", error->message);
		return;
	}
	g_hash_table_unref(service->followed);
	service->followed = followed;
	if (!follow_end_other_jobs(engine_store(engine), followed, &error))
		log_error("%s", error->message);
	log_info("reloaded the job files");
}

bool service_run(Store *store, const char *state, Service *service, GError **error)
{
	const EngineSetup setup = {.kinds = kinds,
				   .clock = real_time,
				   .context = service,
				   .forget = forget,
				   .wants = hunts_want,
				   .is_finished = is_finished,
				   .answers_for = answers_for,
				   .reload = service->awaited ? NULL : reload,
				   .retries = !service->awaited && !service->once,
				   .keep_workers = service->keep_workers};
	g_autoptr(Engine) engine = engine_new(store, state, &setup);
	g_autoptr(GHashTable) turns = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) hunts =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)hunt_free);
	g_autoptr(GHashTable) run_recipes =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_strfreev);

	service->hunts = hunts;
	service->run_recipes = run_recipes;
	service->turns = turns;
	return engine_run(engine, error);
}

void service_hang_up(Store *store, int64_t config)
{
	g_autoptr(json_t) snapshot = store_config_snapshot(store, config);
	g_autoptr(Job) job = snapshot ? job_from_json(snapshot, NULL) : NULL;

	for (size_t i = 0; job && i < job->board_count; i++)
		board_hang_up(&job->boards[i]);
}
