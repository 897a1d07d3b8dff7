/* A command waits for its hunts: as the engine if there is none, else by watching the database. */
#include "actions/progress.h"
#include "actions/request.h"
#include "actions/serve.h"
#include "scheduler/wakeup.h"
#include "state/locks.h"
#include "store/attempt.h"
#include "store/cause.h"
#include "store/hunt.h"
#include "sys/interrupt.h"
#include "sys/log.h"

#include <poll.h>
#include <unistd.h>

enum { LOOK_MILLISECONDS = 100, MOST_LOOKS_FOR_A_STOP = 400 };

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
		.awaited = progress->hunts, .after_tick = progress_show, .data = progress};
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

static void close_waiter(void *waiter)
{
	fd_close(waiter);
}

/* Of several commands that wait for one hunt, any one keeps it going. */
static void take_waiters(const char *state, const int64_t *hunts, GArray *waiters)
{
	bool took = false;

	for (unsigned i = 0; i < waiters->len; i++) {
		g_autofree char *path = state_waiter_lock(state, hunts[i]);
		Fd *waiter = &g_array_index(waiters, Fd, i);

		if (*waiter < 0 && (*waiter = lock_try(path, NULL)) >= 0)
			took = true;
	}
	if (took)
		engine_notify(state);
}

static bool wait_for_end(Store *store, const char *state, const int64_t *hunts, GError **error)
{
	g_autoptr(GArray) waiters = g_array_new(FALSE, FALSE, sizeof(Fd));
	g_auto(Progress) progress;
	bool good = true, served;

	g_array_set_clear_func(waiters, close_waiter);
	while (hunts[waiters->len])
		g_array_append_vals(waiters, &(Fd){-1}, 1);
	progress_init(&progress, store, hunts);
	while (good && !hunts_are_over(store, hunts) && !store_has_failed(store)) {
		take_waiters(state, hunts, waiters);
		good = interrupt_check(error) && try_to_serve(state, &progress, &served, error);
		if (good && !served) {
			progress_show(&progress);
			poll(&(struct pollfd){interrupt_fd(), POLLIN}, 1, LOOK_MILLISECONDS);
		}
	}
	for (; good && *hunts; hunts++) {
		g_autofree char *path = state_waiter_lock(state, *hunts);

		unlink(path);
	}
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

static bool wait_for(Store *store, const char *state, const int64_t *hunts, GError **error)
{
	bool ended = wait_for_end(store, state, hunts, error);

	for (const int64_t *hunt = hunts; *hunt && !ended; hunt++)
		wait_for_stop(store, state, *hunt);
	return ended;
}

static bool wait_for_experiments(Store *store, const char *state, const int64_t *hunts,
				 GError **error)
{
	g_autoptr(GArray) all = g_array_new(TRUE, FALSE, sizeof(int64_t));

	for (; *hunts; hunts++) {
		g_autoptr(GArray) running = store_experiments_running(store, *hunts);

		g_array_append_vals(all, running->data, running->len);
	}
	if (!all->len)
		return true;
	log_info("The verdict is in, and `bisect list` has it. Experiments on the cause follow.");
	return wait_for(store, state, (const int64_t *)(void *)all->data, error);
}

bool hunts_await(Store *store, const char *state, const int64_t *hunts, GError **error)
{
	if (interrupt_fd() < 0)
		interrupt_catch();
	if (!state_prepare_locks(state, error))
		return false;

	bool ended = wait_for(store, state, hunts, error) &&
		     wait_for_experiments(store, state, hunts, error);

	for (const int64_t *hunt = hunts; *hunt && !state_has_engine(state); hunt++)
		service_hang_up(store, store_hunt(store, *hunt).config);
	return ended && store_check(store, error);
}

bool hunt_check_end(Store *store, int64_t hunt, GError **error)
{
	HuntRow row = store_hunt(store, hunt);
	g_autofree char *problem = store_hunt_problem(store, hunt);

	if (!store_check(store, error))
		return false;
	if (row.state == HUNT_CANCELLED)
		return error_set(error, "hunt %" G_GINT64_FORMAT " was cancelled", hunt);
	return row.state == HUNT_DONE || error_set(error, "%s", problem);
}

bool hunt_await(Store *store, const char *state, int64_t hunt, GError **error)
{
	return hunts_await(store, state, (const int64_t[]){hunt, 0}, error) &&
	       hunt_check_end(store, hunt, error);
}
