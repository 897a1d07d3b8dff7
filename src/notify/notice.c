#include "notify/notice.h"

#include "store/cause.h"
#include "sys/array.h"
#include "sys/log.h"

enum { RETRY_SECONDS = 600 };

static bool (*const composers[])(const Notice *notice, GError **error) = {
	[EVENT_REGRESSION] = notify_regressions,
	[EVENT_RECOVERY] = notify_recovery,
	[EVENT_STALL] = notify_stall,
	[EVENT_SET_ASIDE] = notify_set_aside,
	[EVENT_BROKEN_BUILD] = notify_broken_build,
	[EVENT_DIGEST] = notify_digest,
	[EVENT_CAUSE] = notify_cause,
};

static bool notify(Engine *engine, const NoticeRow *row, GError **error)
{
	const Notice notice = {engine_store(engine), engine_arena(engine), engine_state(engine),
			       engine_job(engine, row->config, error), row};

	if (!notice.job)
		return false;
	return (!notice.job->mail.enabled && !notice.job->webhook.enabled) ||
	       composers[row->kind](&notice, error);
}

static bool compose(Engine *engine, const NoticeRow *row, GError **error)
{
	Store *store = engine_store(engine);
	g_autoptr(GError) problem = NULL;

	if (notify(engine, row, &problem)) {
		store_notice_remove(store, row->id);
		if (row->kind == EVENT_REGRESSION)
			store_experiments_are_late(store, row->hunt);
	} else if (error_is(problem, ERROR_TRANSIENT)) {
		g_propagate_error(error, g_steal_pointer(&problem));
		return false;
	} else {
		log_warning("cannot tell of a %s yet: %s", event_names[row->kind],
			    problem->message);
		store_notice_delay(store, row->id, problem->message,
				   engine_now(engine) + RETRY_SECONDS);
	}
	return store_check(store, error);
}

/* A report waits a while for its experiments, which may spare an author. */
static double due_at(Store *store, const NoticeRow *row)
{
	return MAX(row->due_at,
		   row->kind == EVENT_REGRESSION ? store_experiments_tell_by(store, row->hunt) : 0);
}

bool notices_compose(Engine *engine, GError **error)
{
	for (bool again = true; again;) {
		size_t count;
		const NoticeRow *rows =
			store_next_notices(engine_store(engine), engine_arena(engine), &count);

		if (!store_check(engine_store(engine), error))
			return false;
		again = false;
		for (const NoticeRow *row = rows; row < ARRAY_END(rows, count); row++) {
			double due = due_at(engine_store(engine), row);

			if (due > engine_now(engine))
				engine_wake_at(engine, due);
			else if (compose(engine, row, error))
				again = true;
			else
				return false;
		}
	}
	return true;
}
