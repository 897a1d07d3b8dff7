#include "scheduler/work.h"

#include "scheduler/inside.h"
#include "store/catalog.h"

Store *engine_store(Engine *engine)
{
	return engine->store;
}

const char *engine_state(const Engine *engine)
{
	return engine->state;
}

void *engine_context(const Engine *engine)
{
	return engine->setup->context;
}

Arena *engine_arena(Engine *engine)
{
	return engine->arena;
}

double engine_now(const Engine *engine)
{
	return engine->now;
}

const Job *engine_job(Engine *engine, int64_t config, GError **error)
{
	Job *job = g_hash_table_lookup(engine->jobs, ID_TO_KEY(config));

	g_hash_table_add(engine->jobs_used, ID_TO_KEY(config));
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

const Attempt *const *engine_attempts(const Engine *engine)
{
	return &g_array_index(engine->attempts, const Attempt *, 0);
}

bool engine_is_busy(const Engine *engine, const char *resource)
{
	for (EACH_ATTEMPT(attempt, engine))
		if (g_str_equal(attempt->resource, resource))
			return true;
	return false;
}

void engine_start(Engine *engine, const WorkKind *kind, const Attempt *order)
{
	g_autoptr(json_t) request = record_to_json(kind->request, order->request);
	AttemptRow row = {.hunt = order->hunt,
			  .config = order->config,
			  .kind = kind->name,
			  .resource = arena_keep(engine->arena, g_strdup(order->resource)),
			  .summary = arena_keep(engine->arena, g_strdup(order->summary)),
			  .request = request,
			  .started_at = engine->now};

	row.id = store_attempt_add(engine->store, &row);
	if (row.id)
		engine_add_attempt(engine, &row);
}

void engine_add_attempt(Engine *engine, const AttemptRow *row)
{
	Attempt *attempt = arena_array(engine->arena, Attempt, 1);

	*attempt = (Attempt){.id = row->id,
			     .resource = row->resource,
			     .hunt = row->hunt,
			     .config = row->config,
			     .summary = row->summary};
	for (const WorkKind *const *kind = engine->setup->kinds; *kind; kind++) {
		if (!(*kind)->work || !g_str_equal((*kind)->name, row->kind))
			continue;

		void *request = arena_keep(engine->arena, g_malloc((*kind)->request->size));
		if (record_from_json((*kind)->request, request, row->request, engine->arena,
				     NULL)) {
			attempt->kind = *kind;
			attempt->request = request;
		}
	}
	g_array_append_val(engine->attempts, attempt);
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
