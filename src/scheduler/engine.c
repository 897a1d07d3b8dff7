/* One tick. */
#include "scheduler/workers.h"
#include "sys/log.h"

#include <math.h>

/* When many boards finish at once, the first get new work before the last are stored. */
enum { MOST_RESULTS_A_TICK = 8 };

Engine *engine_new(Store *store, const char *state, const EngineSetup *setup)
{
	Engine *engine = g_new0(Engine, 1);

	engine->store = store;
	engine->state = state;
	engine->setup = setup;
	engine->arena = arena_new();
	engine->attempts = g_array_new(TRUE, FALSE, sizeof(Attempt *));
	engine->jobs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)job_free);
	engine->jobs_used = g_hash_table_new(NULL, NULL);
	engine->workers = workers_new();
	return engine;
}

void engine_free(Engine *engine)
{
	arena_free(engine->arena);
	g_array_unref(engine->attempts);
	g_hash_table_unref(engine->jobs);
	g_hash_table_unref(engine->jobs_used);
	g_hash_table_unref(engine->workers);
	g_free(engine);
}

double engine_next_tick(const Engine *engine)
{
	return engine->wake_at;
}

/* Needed after a rollback too: they may hold rows whose ids will be given out again. */
static void forget_jobs(Engine *engine)
{
	engine->setup->forget(engine->setup->context);
	g_hash_table_remove_all(engine->jobs);
}

/* A result that can never be stored becomes a failure, or it would stop every later tick. */
static bool ingest(Engine *engine, const Attempt *attempt, GError **error)
{
	const WorkKind *kind = attempt->kind;
	g_autoptr(GError) why = NULL;
	const void *result = kind ? worker_collect(engine, attempt, &why) : NULL;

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

/* Without the database, the last list stays: it still tells which workers to stop. */
static bool load_attempts(Engine *engine, GError **error)
{
	g_autoptr(Arena) arena = arena_new();
	size_t count;
	const AttemptRow *rows = store_attempts(engine->store, arena, &count);

	if (!store_check(engine->store, error))
		return false;
	arena_free(engine->arena);
	engine->arena = g_steal_pointer(&arena);
	g_array_set_size(engine->attempts, 0);
	for (size_t i = 0; i < count; i++)
		engine_add_attempt(engine, &rows[i]);
	return true;
}

static bool reconcile(Engine *engine, GArray *ended, GError **error)
{
	if (!load_attempts(engine, error))
		return false;
	for (unsigned i = 0; i < engine->attempts->len;) {
		const Attempt *attempt = engine_attempts(engine)[i];

		if (!worker_has_ended(engine, attempt)) {
			i++;
			continue;
		}
		if (ended->len == MOST_RESULTS_A_TICK) {
			engine_wait_until(engine, engine->now);
			i++;
			continue;
		}
		g_array_remove_index(engine->attempts, i);
		g_array_append_val(ended, attempt->id);
		if (!ingest(engine, attempt, error))
			return false;
	}
	return store_check(engine->store, error);
}

static bool plan_all(Engine *engine, GError **error)
{
	for (const WorkKind *const *kind = engine->setup->kinds; *kind; kind++)
		if ((*kind)->plan && !(*kind)->plan(engine, error))
			return false;
	return true;
}

static void forget_unused_jobs(Engine *engine)
{
	enum { SPARE_JOBS = 16 };

	if (g_hash_table_size(engine->jobs) > g_hash_table_size(engine->jobs_used) + SPARE_JOBS)
		forget_jobs(engine);
	g_hash_table_remove_all(engine->jobs_used);
}

bool engine_tick(Engine *engine, bool plan, GError **error)
{
	g_autoptr(GArray) ended = g_array_new(FALSE, FALSE, sizeof(int64_t));

	engine->now = engine->setup->clock();
	engine->wake_at = INFINITY;
	engine->stays = false;
	forget_unused_jobs(engine);

	store_begin(engine->store);
	bool good = reconcile(engine, ended, error);
	unsigned known = engine->attempts->len;
	if (!good || (plan && !plan_all(engine, error)) || !store_commit(engine->store, error)) {
		store_rollback(engine->store);
		forget_jobs(engine);
		g_array_set_size(engine->attempts, known);
		return false;
	}

	for (unsigned i = 0; i < ended->len; i++)
		worker_forget(engine, g_array_index(ended, int64_t, i));
	for (unsigned i = 0; i < engine->attempts->len; i++) {
		const Attempt *attempt = engine_attempts(engine)[i];

		if (i >= known)
			worker_start(engine, attempt);
		else if (!engine->setup->wants(engine, attempt))
			worker_stop(engine, attempt);
	}
	return true;
}
