#include "actions/daemon.h"

#include "actions/resend.h"
#include "actions/serve.h"
#include "hunt/follow/jobs.h"
#include "scheduler/wakeup.h"
#include "state/locks.h"
#include "store/hunt.h"
#include "store/review.h"
#include "store/watch.h"
#include "sys/interrupt.h"
#include "sys/log.h"

#include <signal.h>

static void add_problem(GString *problems, char *problem)
{
	if (problem && !strstr(problems->str, problem))
		g_string_append_printf(problems, "%s%s", problems->len ? "\n" : "", problem);
	g_free(problem);
}

/* A tip that does not build is for its authors to mend, and was told of when it was found. */
static bool check_nothing_is_stuck(Store *store, GHashTable *followed, GError **error)
{
	g_autoptr(GString) problems = g_string_new(NULL);
	g_autoptr(GArray) hunts = store_hunts(store, HUNT_RUNNING);
	g_autoptr(GList) jobs = g_hash_table_get_keys(followed);

	for (const GList *job = jobs; job; job = job->next) {
		Watch watch = store_watch(store, KEY_TO_ID(job->data));

		if (!watch.broken && !watch.hunt)
			add_problem(problems, store_watch_problem(store, watch.job));
		add_problem(problems, store_review_problem(store, watch.job));
	}
	for (unsigned i = 0; i < hunts->len; i++)
		if (!g_array_index(hunts, HuntRow, i).attached)
			add_problem(problems,
				    store_hunt_problem(store, g_array_index(hunts, HuntRow, i).id));
	add_problem(problems, messages_problem(store));
	return problems->len == 0 || error_set(error, "%s", problems->str);
}

static bool serve(Store *store, const char *state, Service *service, GError **error)
{
	g_autofree char *path = state_engine_lock(state);

	/* A command that is the engine makes way once it sees that a daemon is here. */
	engine_notify(state);
	g_auto(Fd) lock = lock_take(path, error);
	if (lock < 0 || !follow_end_other_jobs(store, service->followed, error))
		return false;
	log_info("following %u job%s in %s", g_hash_table_size(service->followed),
		 g_hash_table_size(service->followed) == 1 ? "" : "s", state);

	bool finished = service_run(store, state, service, error);
	g_autoptr(GList) configs = g_hash_table_get_values(service->followed);
	for (const GList *config = configs; config && !service->keep_workers; config = config->next)
		service_hang_up(store, KEY_TO_ID(config->data));
	return finished && check_nothing_is_stuck(store, service->followed, error);
}

bool daemon_run(Store *store, const char *state, Service service, GError **error)
{
	g_autofree char *path = state_daemon_lock(state);
	g_autoptr(GError) why = NULL;
	sigset_t hangup;

	/* Held back until the engine listens, so that an early one reloads and does not kill. */
	sigemptyset(&hangup);
	sigaddset(&hangup, SIGHUP);
	sigprocmask(SIG_BLOCK, &hangup, NULL);
	interrupt_catch();
	if (!state_prepare_locks(state, error))
		return false;
	if (!service.once && state_has_daemon(state))
		return error_set(error, "another daemon is using %s", state);

	service.followed = follow_jobs(store, state, service.job_paths, false, &why);
	g_auto(Fd) lock = service.followed ? lock_try(path, &why) : -1;
	if (lock >= 0)
		serve(store, state, &service, &why);
	else if (!why && service.once)
		engine_notify(state);
	else if (!why)
		error_set(&why, "another daemon is using %s", state);
	g_clear_pointer(&service.followed, g_hash_table_unref);

	if (error_is(why, ERROR_INTERRUPTED))
		log_info("stopped");
	else if (why)
		return error_set(error, "%s", why->message);
	return true;
}
