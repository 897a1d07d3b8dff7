#include "state/locks.h"

#include "state/paths.h"

char *state_engine_lock(const char *state)
{
	return state_entry(state, STATE_WORK, "engine.lock");
}

char *state_daemon_lock(const char *state)
{
	return state_entry(state, STATE_WORK, "daemon.lock");
}

char *state_waiter_lock(const char *state, int64_t hunt)
{
	return state_entry(state, STATE_WORK, "hunt-%" G_GINT64_FORMAT ".lock", hunt);
}

bool state_prepare_locks(const char *state, GError **error)
{
	g_autofree char *folder = state_folder(state, STATE_WORK);

	return file_make_folder(folder, error);
}

static bool take_path_and_test(char *path)
{
	bool held = lock_is_held(path);

	g_free(path);
	return held;
}

bool state_has_engine(const char *state)
{
	return take_path_and_test(state_engine_lock(state));
}

bool state_has_daemon(const char *state)
{
	return take_path_and_test(state_daemon_lock(state));
}

bool state_has_waiter(const char *state, int64_t hunt)
{
	return take_path_and_test(state_waiter_lock(state, hunt));
}

bool state_has_worker(const char *state)
{
	g_autofree char *folder = state_folder(state, STATE_WORK);
	g_auto(GStrv) names = file_list(folder, NULL);

	for (char **name = names; name && *name; name++)
		if (g_ascii_isdigit(**name) && g_str_has_suffix(*name, ".lock") &&
		    take_path_and_test(g_build_filename(folder, *name, NULL)))
			return true;
	return false;
}

/* Whoever waits for the machine holds the queue, so that later ones cannot keep it out. */
static Fd wait_for_machine(const char *state, Fd (*lock)(const char *, GError **), GError **error)
{
	g_autofree char *queue_path = state_entry(state, STATE_WORK, "queue.lock");
	g_autofree char *path = state_entry(state, STATE_WORK, "machine.lock");
	g_auto(Fd) queue = state_prepare_locks(state, error) ? lock_take(queue_path, error) : -1;

	return queue < 0 ? -1 : lock(path, error);
}

Fd state_share_machine(const char *state, GError **error)
{
	return wait_for_machine(state, lock_share, error);
}

Fd state_take_machine(const char *state, GError **error)
{
	return wait_for_machine(state, lock_take, error);
}
