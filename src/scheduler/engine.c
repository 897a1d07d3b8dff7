/* One tick, and what kinds of work may ask of the engine during it. */
#include "hunt/hunt.h"
#include "hunt/plan.h"
#include "scheduler/inside.h"
#include "scheduler/workers.h"
#include "store/catalog.h"
#include "sys/log.h"

#include <math.h>

/* When many boards finish at once, the first get new work before the last are stored. */
enum { MOST_RESULTS_A_TICK = 8 };

static const WorkKind *const kinds[] = {
#define WORK_KIND(name) &name##_work,
#include "scheduler/kinds.def"
#undef WORK_KIND
};

const WorkKind *work_kind_find(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (g_str_equal(kinds[i]->name, name))
			return kinds[i];
	return NULL;
}

Engine *engine_new(Store *store, const char *state, const EngineOptions *options)
{
	Engine *engine = g_new0(Engine, 1);

	engine->store = store;
	engine->state = state;
	engine->options = options;
	engine->roster =
		options->roster ? g_hash_table_ref(options->roster) : g_hash_table_new(NULL, NULL);
	engine->attempts = g_ptr_array_new();
	engine->jobs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)job_free);
	engine->hunts = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)hunt_free);
	engine->workers = workers_new();
	engine->turns = g_hash_table_new(NULL, NULL);
	return engine;
}

void engine_free(Engine *engine)
{
	g_hash_table_unref(engine->roster);
	g_ptr_array_unref(engine->attempts);
	g_hash_table_unref(engine->hunts);
	g_hash_table_unref(engine->jobs);
	g_hash_table_unref(engine->workers);
	g_hash_table_unref(engine->turns);
	g_free(engine);
}

Store *engine_store(Engine *engine)
{
	return engine->store;
}

const char *engine_state(const Engine *engine)
{
	return engine->state;
}

double engine_now(const Engine *engine)
{
	return engine->now;
}

bool engine_is_daemon(const Engine *engine)
{
	return engine->options->hunt == 0;
}

const Job *engine_job(Engine *engine, int64_t config, GError **error)
{
	Job *job = g_hash_table_lookup(engine->jobs, ID_TO_KEY(config));

	if (job)
		return job;
	g_autoptr(json_t) snapshot = store_config_snapshot(engine->store, config);
	if (!store_check(engine->store, error))
		return NULL;
	job = job_from_json(snapshot, error);
	if (job)
		g_hash_table_insert(engine->jobs, ID_TO_KEY(config), job);
	return job;
}

const GPtrArray *engine_attempts(const Engine *engine)
{
	return engine->attempts;
}

bool engine_is_busy(const Engine *engine, const char *resource)
{
	for (unsigned i = 0; i < engine->attempts->len; i++) {
		const Attempt *attempt = engine->attempts->pdata[i];

		if (g_str_equal(attempt->resource, resource))
			return true;
	}
	return false;
}

void engine_start(Engine *engine, const WorkKind *kind, const Attempt *order)
{
	Attempt attempt = *order;

	attempt.kind = kind->name;
	attempt.started_at = engine->now;
	g_ptr_array_add(engine->attempts, store_attempt_add(engine->store, &attempt));
}

void engine_wake_at(Engine *engine, double when)
{
	engine->wake_at = MIN(engine->wake_at, when);
}

void engine_wait_until(Engine *engine, double when)
{
	engine_wake_at(engine, when);
	engine->stays = true;
}

/* Needed after a rollback too: they may hold rows whose ids will be given out again. */
static void forget_jobs(Engine *engine)
{
	g_hash_table_remove_all(engine->hunts);
	g_hash_table_remove_all(engine->jobs);
}

/* A result that can never be stored becomes a failure, or it would stop every later tick. */
static bool ingest(Engine *engine, const Attempt *attempt, GError **error)
{
	const WorkKind *kind = work_kind_find(attempt->kind);
	g_autoptr(GError) why = NULL;
	g_autoptr(json_t) result = worker_collect(engine, attempt, &why);

	store_attempt_remove(engine->store, attempt->id);
	if (!store_check(engine->store, error))
		return false;
	if (!kind)
		return true;
	if (result) {
		store_mark(engine->store);
		if (kind->ingest(engine, attempt, result, &why) && store_check(engine->store, &why))
			return true;
		if (!error_is(why, ERROR_FAILED)) {
			g_propagate_error(error, g_steal_pointer(&why));
			return false;
		}
		store_undo(engine->store);
		forget_jobs(engine);
	}
	log_debug("%s: %s", attempt->summary, why->message);
	kind->fail(engine, attempt, why);
	return store_check(engine->store, error);
}

static bool reconcile(Engine *engine, GArray *ended, GError **error)
{
	g_autoptr(GPtrArray) stored = store_attempts(engine->store);

	/* Without the database, the last list still tells which workers to stop. */
	if (!store_check(engine->store, error))
		return false;
	g_ptr_array_unref(engine->attempts);
	engine->attempts = g_steal_pointer(&stored);
	for (unsigned i = 0; i < engine->attempts->len;) {
		if (!worker_has_ended(engine, engine->attempts->pdata[i])) {
			i++;
			continue;
		}
		if (ended->len == MOST_RESULTS_A_TICK) {
			engine_wait_until(engine, engine->now);
			i++;
			continue;
		}
		g_autoptr(Attempt) attempt = g_ptr_array_steal_index(engine->attempts, i);
		g_array_append_val(ended, attempt->id);
		if (!ingest(engine, attempt, error))
			return false;
	}
	return store_check(engine->store, error);
}

static bool plan_all(Engine *engine, GError **error)
{
	if (!hunts_plan(engine, error))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (kinds[i]->plan && !kinds[i]->plan(engine, error))
			return false;
	return true;
}

static void forget_unused_jobs(Engine *engine)
{
	enum { SPARE_JOBS = 16 };

	if (g_hash_table_size(engine->jobs) >
	    g_hash_table_size(engine->roster) + g_hash_table_size(engine->hunts) + SPARE_JOBS)
		forget_jobs(engine);
}

bool engine_tick(Engine *engine, bool plan, GError **error)
{
	g_autoptr(GArray) ended = g_array_new(FALSE, FALSE, sizeof(int64_t));

	engine->now = (double)g_get_real_time() / G_USEC_PER_SEC;
	engine->wake_at = INFINITY;
	engine->stays = false;
	forget_unused_jobs(engine);

	store_begin(engine->store);
	bool good = reconcile(engine, ended, error);
	unsigned known = engine->attempts->len;
	if (!good || (plan && !plan_all(engine, error)) || !store_commit(engine->store, error)) {
		store_rollback(engine->store);
		forget_jobs(engine);
		g_ptr_array_set_size(engine->attempts, (int)known);
		return false;
	}

	for (unsigned i = 0; i < ended->len; i++)
		worker_forget(engine, g_array_index(ended, int64_t, i));
	for (unsigned i = 0; i < engine->attempts->len; i++) {
		const Attempt *attempt = engine->attempts->pdata[i];

		if (i >= known)
			worker_start(engine, attempt);
		else if (!hunts_want(engine, attempt))
			worker_stop(engine, attempt);
	}
	return true;
}
