#include "hunt/gc.h"

#include "hunt/service.h"
#include "state/gc.h"
#include "store/sweep.h"
#include "sys/log.h"

#include <math.h>

enum {
	PAUSE_SECONDS = 600,
	/* Commands such as import and doctor write files that the database does not know yet. */
	GRACE_SECONDS = 60,
};

static const int64_t DEFAULT_LIMIT = INT64_C(20) << 30;

json_t *sweep_request(Store *store, double now)
{
	int64_t limit = store_sweep_limit(store);

	return json_pack("{s:I, s:f, s:o}", "limit", (json_int_t)(limit ? limit : DEFAULT_LIMIT),
			 "busy_since", store_sweep_oldest_work(store, now) - GRACE_SECONDS,
			 "needed", store_sweep_needed(store));
}

static bool plan(Engine *engine, GError **error G_GNUC_UNUSED)
{
	Store *store = engine_store(engine);
	double last = store_sweep_owed_since(store), now = engine_now(engine);

	if (isnan(last) || engine_is_busy(engine, gc_work.name))
		return true;
	/* A time in the future means that the clock was put back. */
	if (last <= now && now < last + PAUSE_SECONDS) {
		engine_wake_at(engine, last + PAUSE_SECONDS);
		return true;
	}

	g_autoptr(json_t) request = sweep_request(store, now);
	store_sweep_begin(store, now);
	engine_start(engine, &gc_work,
		     &(Attempt){.resource = gc_work.name,
				.request = request,
				.summary = "free disk space"});
	return true;
}

static void *work(const Work *work, GError **error)
{
	return sweep_state(work->state, work->request, error);
}

static bool ingest(Engine *engine G_GNUC_UNUSED, const Attempt *attempt G_GNUC_UNUSED,
		   const void *result, GError **error G_GNUC_UNUSED)
{
	g_autofree char *freed = g_format_size_full(json_get_integer(result, "removed_bytes"),
						    G_FORMAT_SIZE_IEC_UNITS);

	if (json_get_integer(result, "removed"))
		log_info("freed %s of old payloads, artifacts, logs and profiles", freed);
	return true;
}

/* The next build or run brings another try. */
static void fail(Engine *engine G_GNUC_UNUSED, const Attempt *attempt, const GError *why)
{
	if (!error_is(why, ERROR_INTERRUPTED))
		log_warning("cannot %s: %s", attempt->summary, why->message);
}

const WorkKind gc_work = {"sweep", NULL, NULL, plan, work, ingest, fail};
