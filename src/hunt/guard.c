#include "hunt/guard.h"

#include "hunt/hunt.h"
#include "state/locks.h"
#include "state/paths.h"
#include "store/ledger.h"
#include "store/notice.h"
#include "sys/crash.h"
#include "sys/log.h"

#include <unistd.h>

static char *crash_notes(Engine *engine)
{
	return state_entry(engine_state(engine), STATE_WORK, "crashes");
}

void hunt_set_aside(Engine *engine, int64_t id, const char *problem)
{
	Store *store = engine_store(engine);
	HuntRow hunt = store_hunt(store, id);
	bool has_verdicts = hunt.state == HUNT_CONCLUDED;

	if (!store_hunt_enter(store, id, has_verdicts ? HUNT_DONE : HUNT_FAILED,
			      has_verdicts ? NULL : problem))
		return;
	if (has_verdicts)
		hunt_warn(store, id, "The report lacks its details: %s", problem);
	/* A command that waits for the hunt tells its user. */
	if (state_has_waiter(engine_state(engine), id))
		return;
	log_warning("hunt %" G_GINT64_FORMAT ": %s", id, problem);
	/* While an earlier error stands, the maintainers have been told that the job needs them. */
	if (!hunt.attached && !store_ledger_has_error(store, hunt.job))
		store_notice_set_aside(store, id, problem);
	store_ledger_note_error(store, id);
}

void guard_enter(Engine *engine, int64_t hunt)
{
	g_autofree char *path = crash_notes(engine);

	store_mark(engine_store(engine));
	crash_watch(path, hunt, service_is_daemon(engine));
}

bool guard_leave(Engine *engine, int64_t hunt, const GError *error)
{
	g_autoptr(GError) lasting = store_release(engine_store(engine));

	crash_unwatch();
	if (!lasting && !error)
		return true;
	hunt_set_aside(engine, hunt, (lasting ? lasting : error)->message);
	return false;
}

void guard_review_crashes(Engine *engine)
{
	g_autofree char *path = crash_notes(engine);
	g_autoptr(GArray) notes = crash_read_notes(path);
	bool is_needed = false;

	for (unsigned i = 0; i < notes->len; i++) {
		const CrashNote *note = &g_array_index(notes, CrashNote, i);
		HuntRow hunt = store_hunt(engine_store(engine), note->subject);
		g_autofree char *problem = g_strdup_printf(
			"bisect crashed while it worked on this hunt (%s), which is a bug",
			g_strsignal((int)note->signal));

		if (!hunt.id || (hunt.state != HUNT_RUNNING && hunt.state != HUNT_CONCLUDED))
			continue;
		hunt_set_aside(engine, hunt.id, problem);
		is_needed = true;
	}
	/* The notes stay until what they led to has been committed. */
	if (is_needed)
		engine_wait_until(engine, engine_now(engine));
	else if (notes->len && !store_has_failed(engine_store(engine)))
		unlink(path);
}
