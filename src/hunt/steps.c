/* What the steps of a hunt have in common. */
#include "hunt/steps.h"

#include "hunt/conclude.h"
#include "hunt/guard.h"
#include "sys/log.h"

#include <math.h>

enum { FAULTS_WORTH_WAITING_FOR = 4 };

StepResult step_start(Engine *engine, const Hunt *hunt, const WorkKind *kind, const char *resource,
		      const void *request, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *summary = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	engine_start(engine, kind,
		     &(Attempt){.resource = resource,
				.hunt = hunt->row.id,
				.config = hunt->row.config,
				.request = request,
				.summary = arena_line(engine_arena(engine), summary)});
	return STEP_STARTED;
}

bool step_must_wait(Engine *engine, const Hunt *hunt)
{
	if (hunt->row.retry_at <= engine_now(engine))
		return false;
	if (hunt->row.faults <= FAULTS_WORTH_WAITING_FOR)
		engine_wait_until(engine, hunt->row.retry_at);
	else
		engine_wake_at(engine, hunt->row.retry_at);
	return true;
}

void step_succeed(Engine *engine, const HuntRow *hunt, bool is_progress)
{
	Store *store = engine_store(engine);

	if (hunt->faults && hunt->state == HUNT_RUNNING)
		store_hunt_set_faults(store, hunt->id, 0, 0);
	store_hunt_set_problem(store, hunt->id, NULL);
	if (is_progress)
		store_watch_progress(store, hunt->job, hunt->id);
}

void step_fail(Engine *engine, const Attempt *attempt, const GError *why)
{
	HuntRow hunt = store_hunt(engine_store(engine), attempt->hunt);
	g_autofree char *problem = g_strdup_printf("cannot %s: %s", attempt->summary, why->message);

	if (error_is(why, ERROR_INTERRUPTED) || hunt.state != HUNT_RUNNING)
		return;
	if (!error_is(why, ERROR_TRANSIENT)) {
		hunt_set_aside(engine, hunt.id, problem);
	} else if (hunt.attached && hunt.faults >= FAULTS_WORTH_WAITING_FOR) {
		conclude_in_trouble(engine, hunt.id, HUNT_BLOCKED, problem);
	} else {
		log_warning("%s; it will be tried again", problem);
		store_hunt_set_problem(engine_store(engine), hunt.id, problem);
		store_hunt_set_faults(engine_store(engine), hunt.id, hunt.faults + 1,
				      engine_now(engine) + MIN(exp2(hunt.faults), 600));
	}
}
