#include "actions/cancel.h"

#include "actions/request.h"
#include "scheduler/spawn.h"
#include "scheduler/wakeup.h"
#include "store/attempt.h"
#include "store/catalog.h"
#include "store/hunt.h"
#include "store/ledger.h"
#include "sys/array.h"

#include <signal.h>

static bool cancel_by_name(Store *store, const char *name, json_t *cancelled)
{
	size_t before = json_array_size(cancelled);
	g_autoptr(GArray) hunts = store_open_hunts(store, store_find_job(store, name));
	gint64 number;

	if (hunts->len == 0 && g_ascii_string_to_signed(name, 10, 1, G_MAXINT64, &number, NULL))
		g_array_append_val(hunts, number);
	for (unsigned i = 0; i < hunts->len; i++)
		if (store_hunt_enter(store, g_array_index(hunts, int64_t, i), HUNT_CANCELLED, NULL))
			json_array_append_new(cancelled,
					      json_integer(g_array_index(hunts, int64_t, i)));
	return json_array_size(cancelled) > before;
}

/* Those that outlived their engine have nobody else to tell them. */
static void stop_orphans(Store *store, const char *state)
{
	g_autoptr(Arena) arena = arena_new();
	size_t count;
	const AttemptRow *attempts = store_attempts(store, arena, &count);

	for (const AttemptRow *attempt = attempts; attempt < ARRAY_END(attempts, count);
	     attempt++) {
		pid_t pid = spawn_find(state, attempt->id);

		if (pid && store_hunt(store, attempt->hunt).state == HUNT_CANCELLED)
			kill(pid, SIGTERM);
	}
}

json_t *hunts_cancel(Store *store, const char *state, const char *const *names, GError **error)
{
	g_autoptr(json_t) cancelled = json_array();

	store_begin(store);
	for (; *names; names++) {
		if (cancel_by_name(store, *names, cancelled) || store_has_failed(store))
			continue;
		store_rollback(store);
		error_set(error,
			  "\"%s\" is neither an unfinished hunt nor a job that has one; "
			  "`bisect status` lists them",
			  *names);
		return NULL;
	}
	if (!store_commit(store, error))
		return NULL;
	if (!engine_notify(state))
		stop_orphans(store, state);
	return g_steal_pointer(&cancelled);
}

int64_t unjudged_drop(Store *store, const char *const *jobs, const char *benchmark, GError **error)
{
	int64_t total = 0;

	store_begin(store);
	for (; *jobs; jobs++) {
		int64_t count = store_ledger_drop(store, *jobs, benchmark);

		total += count;
		if (count || store_has_failed(store))
			continue;
		store_rollback(store);
		error_set(error,
			  "no unjudged commits of the job \"%s\" wait%s%s; `bisect status` lists "
			  "them",
			  *jobs, benchmark ? " for " : "", benchmark ? benchmark : "");
		return -1;
	}
	return store_commit(store, error) ? total : -1;
}
