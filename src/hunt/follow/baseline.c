#include "hunt/follow/baseline.h"

#include "hunt/follow/ledger.h"
#include "store/verdict.h"

enum { ANCHOR_LIFETIME = 10 }; /* comparisons, after which a quiet anchor moves up */

bool anchor_is_due(const Watch *watch, const Job *job)
{
	return job->watch.anchor && watch->anchor &&
	       watch->anchor_age - watch->anchor_checked >= job->watch.anchor;
}

void anchor_drop(Watch *watch)
{
	watch->anchor = watch->baseline;
	watch->anchor_age = watch->anchor_checked = 0;
}

static bool tip_builds_nothing(Engine *engine, const Hunt *hunt)
{
	for (size_t i = 0; i < hunt->benchmark_count; i++) {
		BuildRow build = hunt_build_at(engine, hunt, hunt->row.bad, i);

		if (!build.id || build.payload)
			return false;
	}
	return true;
}

/* A tip at which no benchmark builds holds the baseline. */
bool baseline_survives(Engine *engine, const Hunt *hunt, const SearchProgress *progress,
		       const char *problem)
{
	Store *store = engine_store(engine);

	if (progress->state != SEARCH_BAD_END_BROKEN || !tip_builds_nothing(engine, hunt))
		return true;

	Stretches held = store_ledger_of_hunt(store, engine_arena(engine), hunt->row.id, 0);
	Watch watch = store_watch(store, hunt->row.job);

	for (EACH_STRETCH(each, held))
		stretch_fail(engine, each, &hunt->row, STRETCH_BAD_BUILD, problem);
	watch.broken = hunt->row.bad;
	store_watch_save(store, &watch);
	return false;
}

/* With newer commits to try, it is too soon to ask which one broke the build. */
static void go_past_broken(Engine *engine, Watch *watch)
{
	Stretches waiting = ledger_waiting(engine, watch->job);

	watch->has_more = true;
	for (EACH_STRETCH(each, waiting))
		if (stretch_is_ahead(each, watch))
			stretch_postpone(engine_store(engine), each, G_MAXDOUBLE);
}

void baseline_advance(Engine *engine, Watch *watch, const Job *job, const HuntRow *hunt)
{
	Store *store = engine_store(engine);
	g_autoptr(GArray) line = store_line_load(store, hunt->id, 0);
	int64_t commits = (int64_t)line->len - 1;
	Stretches waiting = ledger_waiting(engine, watch->job);
	bool is_held = hunt->state == HUNT_FAILED && watch->broken == hunt->bad;

	/* What an error left unjudged is in the ledger, so the baseline moves on. */
	for (EACH_STRETCH(each, waiting))
		is_held &= !stretch_is_ahead(each, watch) || each->fault != STRETCH_ERROR;
	if (is_held) {
		if (watch->behind > commits)
			go_past_broken(engine, watch);
		return;
	}
	watch->baseline = hunt->bad;
	watch->broken = 0;
	watch->behind = MAX(watch->behind - commits, 0);
	watch->anchor_age += commits;
	/* A hunt that began at the anchor has just made the comparison. */
	if (hunt->good == watch->anchor && hunt->state != HUNT_FAILED) {
		if (anchor_is_due(watch, job))
			watch->anchor_checked = watch->anchor_age;
		if (store_verdicts_real(store, hunt->id))
			anchor_drop(watch);
	}
	watch->has_more |= watch->behind > 0 || anchor_is_due(watch, job);
}

void anchor_advance(Engine *engine, Watch *watch, const Job *job, const HuntRow *hunt)
{
	Store *store = engine_store(engine);
	/* While the newest commits cannot be judged either, the anchor is not at fault. */
	bool is_useless =
		!store_hunt_has_benchmarks(store, hunt->id) && !ledger_blocker(engine, watch, job);

	watch->anchor_checked = watch->anchor_age;
	if (store_verdicts_real(store, hunt->id) || is_useless ||
	    watch->anchor_age >= (int64_t)ANCHOR_LIFETIME * job->watch.anchor)
		anchor_drop(watch);
	watch->has_more |= watch->behind > 0;
}

void baseline_forget_broken(Engine *engine, Watch *watch)
{
	Stretches waiting = ledger_waiting(engine, watch->job);

	watch->broken = 0;
	for (EACH_STRETCH(each, waiting))
		if (stretch_is_ahead(each, watch))
			store_ledger_remove(engine_store(engine), each->id);
}

void baseline_move(Engine *engine, Watch *watch, int64_t point)
{
	baseline_forget_broken(engine, watch);

	/* A look at each stretch will show what history still has of it. */
	Stretches waiting = ledger_waiting(engine, watch->job);
	for (EACH_STRETCH(each, waiting)) {
		if (each->bad == watch->baseline)
			each->bad = point;
		stretch_wake(engine_store(engine), each);
	}
	watch->baseline = point;
	baseline_forget_broken(engine, watch);
	anchor_drop(watch);
}
