#include "hunt/gc.h"

#include "hunt/service.h"
#include "store/gc.h"
#include "sys/log.h"

#include <math.h>

enum {
	PAUSE_SECONDS = 600,
	/* Commands such as import and doctor write files that the database does not know yet. */
	GRACE_SECONDS = 60,
};

static const int64_t DEFAULT_LIMIT = INT64_C(20) << 30;

GcRequest gc_request(Store *store, Arena *arena, double now)
{
	int64_t limit = store_gc_limit(store);

	return (GcRequest){.limit = limit ? limit : DEFAULT_LIMIT,
			   .needed = store_gc_needed(store, arena),
			   .busy_since = store_gc_oldest_work(store, now) - GRACE_SECONDS};
}

static bool plan(Engine *engine, GError **error G_GNUC_UNUSED)
{
	Store *store = engine_store(engine);
	double last = store_gc_owed_since(store), now = engine_now(engine);

	if (isnan(last) || engine_is_busy(engine, gc_work.name))
		return true;
	/* A time in the future means that the clock was put back. */
	if (last <= now && now < last + PAUSE_SECONDS) {
		engine_wake_at(engine, last + PAUSE_SECONDS);
		return true;
	}

	const GcRequest request = gc_request(store, engine_arena(engine), now);
	store_gc_begin(store, now);
	engine_start(engine, &gc_work,
		     &(Attempt){.resource = gc_work.name,
				.request = &request,
				.summary = "free disk space"});
	return true;
}

static void *work(const Work *work, GError **error)
{
	return gc_collect(work->state, work->request, work->arena, error);
}

static bool ingest(Engine *engine G_GNUC_UNUSED, const Attempt *attempt G_GNUC_UNUSED,
		   const void *message, GError **error G_GNUC_UNUSED)
{
	const GcResult *result = message;
	g_autofree char *freed = g_format_size_full(result->removed_bytes, G_FORMAT_SIZE_IEC_UNITS);

	if (result->removed)
		log_info("freed %s of old payloads, artifacts, logs and profiles", freed);
	return true;
}

/* The next build or run brings another try. */
static void fail(Engine *engine G_GNUC_UNUSED, const Attempt *attempt, const GError *why)
{
	if (!error_is(why, ERROR_INTERRUPTED))
		log_warning("cannot %s: %s", attempt->summary, why->message);
}

const WorkKind gc_work = {"sweep", RECORD(GcRequest), RECORD(GcResult), plan, work, ingest, fail};
