/* A command waits for its hunt: as the engine if there is none, else by watching the database. */
#include "actions/progress.h"
#include "actions/request.h"
#include "actions/serve.h"
#include "scheduler/wakeup.h"
#include "state/locks.h"
#include "store/attempt.h"
#include "store/hunt.h"
#include "sys/interrupt.h"

#include <poll.h>
#include <unistd.h>

enum { LOOK_MILLISECONDS = 100, MOST_LOOKS_FOR_A_STOP = 400 };

static bool is_over(Store *store, int64_t hunt)
{
	HuntState state = store_hunt(store, hunt).state;

	return store_has_failed(store) || (state != HUNT_RUNNING && state != HUNT_CONCLUDED);
}

static bool has_attempts(Store *store, int64_t hunt)
{
	g_autoptr(Arena) arena = arena_new();
	size_t count;
	const AttemptRow *attempts = store_attempts(store, arena, &count);

	for (size_t i = 0; i < count; i++)
		if (attempts[i].hunt == hunt)
			return true;
	return false;
}

/* `served` is false, without an error, if another process is the engine or is about to be. */
static bool try_to_serve(const char *state, Progress *progress, bool *served, GError **error)
{
	Service service = {
		.awaited = progress->hunt, .after_tick = progress_show, .data = progress};
	g_autofree char *path = state_engine_lock(state);
	g_autoptr(GError) why = NULL;
	g_auto(Fd) lock = state_has_daemon(state) ? -1 : lock_try(path, &why);

	*served = lock >= 0;
	if (why) {
		g_propagate_error(error, g_steal_pointer(&why));
		return false;
	}
	return !*served || service_run(progress->store, state, &service, error);
}

static bool wait_for_end(Store *store, const char *state, int64_t hunt, GError **error)
{
	g_autofree char *path = state_waiter_lock(state, hunt);
	g_auto(Fd) waiter = -1;
	g_auto(Progress) progress;
	bool good = true, served;

	progress_init(&progress, store, hunt);
	while (good && !is_over(store, hunt)) {
		/* Of several commands that wait for one hunt, any one keeps it going. */
		if (waiter < 0 && (waiter = lock_try(path, NULL)) >= 0)
			engine_notify(state);
		good = interrupt_check(error) && try_to_serve(state, &progress, &served, error);
		if (good && !served) {
			progress_show(&progress);
			poll(&(struct pollfd){interrupt_fd(), POLLIN}, 1, LOOK_MILLISECONDS);
		}
	}
	if (good)
		unlink(path);
	return good;
}

/* So that Ctrl-C leaves no process behind, even if a daemon started it. */
static void wait_for_stop(Store *store, const char *state, int64_t hunt)
{
	if (!store_hunt(store, hunt).attached || state_has_waiter(state, hunt))
		return;
	for (int looks = 0; looks < MOST_LOOKS_FOR_A_STOP; looks++) {
		if (!has_attempts(store, hunt) || !engine_notify(state))
			return;
		g_usleep(LOOK_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
	}
}

bool hunt_await(Store *store, const char *state, int64_t hunt, GError **error)
{
	if (interrupt_fd() < 0)
		interrupt_catch();
	if (!state_prepare_locks(state, error))
		return false;

	bool ended = wait_for_end(store, state, hunt, error);
	if (!ended)
		wait_for_stop(store, state, hunt);
	HuntRow row = store_hunt(store, hunt);
	g_autofree char *problem = store_hunt_problem(store, hunt);
	if (!state_has_engine(state))
		service_hang_up(store, row.config);
	if (!ended || !store_check(store, error))
		return false;
	if (row.state == HUNT_CANCELLED)
		return error_set(error, "hunt %" G_GINT64_FORMAT " was cancelled", hunt);
	return row.state == HUNT_DONE || error_set(error, "%s", problem);
}
