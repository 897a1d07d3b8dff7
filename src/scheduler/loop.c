/* When the engine ticks, and when it ends. */
#include "hunt/roster.h"
#include "scheduler/inside.h"
#include "scheduler/presence.h"
#include "scheduler/workers.h"
#include "store/hunt.h"
#include "sys/interrupt.h"
#include "sys/log.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

static const double RETRY_SECONDS = 2;

typedef struct {
	Fd signals, bell;
	sigset_t old_mask;
} Senses;

static bool senses_open(Senses *senses, const Engine *engine, GError **error)
{
	struct sigaction hangup;
	sigset_t mask;

	/* If it were ignored, as a parent may have left it, no worker's end could be waited for. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&mask);
	sigaddset(&mask, SIGCHLD);
	sigaction(SIGHUP, NULL, &hangup);
	if (engine_is_daemon(engine) || hangup.sa_handler != SIG_IGN)
		sigaddset(&mask, SIGHUP);
	sigprocmask(SIG_BLOCK, &mask, &senses->old_mask);
	senses->bell = -1;
	senses->signals = signalfd(-1, &mask, SFD_NONBLOCK | SFD_CLOEXEC);
	if (senses->signals < 0)
		return error_set_errno(error, "cannot wait for signals");
	senses->bell = presence_listen(engine->state, error);
	return senses->bell >= 0;
}

static void senses_close(Senses *senses)
{
	fd_close(&senses->signals);
	fd_close(&senses->bell);
	sigprocmask(SIG_SETMASK, &senses->old_mask, NULL);
}

/* Sleeps until something may have changed, and tells whether SIGHUP came. */
static bool await_event(const Senses *senses, double until)
{
	struct pollfd sources[] = {{senses->signals, POLLIN},
				   {senses->bell, POLLIN},
				   {interrupt_signal() ? -1 : interrupt_fd(), POLLIN}};
	double seconds = until - (double)g_get_real_time() / G_USEC_PER_SEC;
	struct signalfd_siginfo signal;
	char rings[256];
	bool hung_up = false;

	poll(sources, G_N_ELEMENTS(sources),
	     isinf(seconds) ? -1 : (int)ceil(CLAMP(seconds, 0, 86400) * 1000));
	while (read(senses->bell, rings, sizeof rings) > 0)
		continue;
	while (read(senses->signals, &signal, sizeof signal) > 0)
		hung_up |= signal.ssi_signo == SIGHUP;
	return hung_up;
}

static void reload(Engine *engine)
{
	g_autoptr(GError) error = NULL;
	GHashTable *roster =
		roster_load(engine->store, engine->state, engine->options->job_paths, &error);

	if (!roster) {
		log_error("%s\nThe jobs stay as they were.", error->message);
		return;
	}
	g_hash_table_unref(engine->roster);
	engine->roster = roster;
	log_info("reloaded the job files");
}

/* A command leaves the work of other hunts to whoever is the engine next. */
static bool answers_for(const Engine *engine, const Attempt *attempt)
{
	return engine_is_daemon(engine) || attempt->hunt == engine->options->hunt ||
	       (!attempt->hunt && worker_is_ours(engine, attempt));
}

static bool has_work_in_hand(const Engine *engine)
{
	for (unsigned i = 0; i < engine->attempts->len; i++)
		if (answers_for(engine, engine->attempts->pdata[i]))
			return true;
	return false;
}

static bool is_finished(Engine *engine)
{
	if (engine_is_daemon(engine))
		return engine->options->once && !engine->stays && !has_work_in_hand(engine);
	if (presence_has_daemon(engine->state))
		return true;

	HuntState state = store_hunt(engine->store, engine->options->hunt).state;
	return state != HUNT_RUNNING && state != HUNT_CONCLUDED && !has_work_in_hand(engine);
}

static bool serve(Engine *engine, const Senses *senses, GError **error)
{
	const EngineOptions *options = engine->options;
	g_autofree char *last_trouble = NULL;
	bool swept = false;

	while (interrupt_check(error)) {
		g_autoptr(GError) trouble = NULL;

		if (engine_tick(engine, true, &trouble)) {
			if (!swept)
				workers_sweep(engine);
			swept = true;
			g_clear_pointer(&last_trouble, g_free);
			if (options->after_tick)
				options->after_tick(options->data);
			if (is_finished(engine))
				return true;
		} else if (engine_is_daemon(engine) && !options->once &&
			   error_is(trouble, ERROR_TRANSIENT)) {
			if (g_strcmp0(last_trouble, trouble->message) != 0)
				log_error("%s; nothing is lost, and work goes on when that passes",
					  trouble->message);
			g_free(last_trouble);
			last_trouble = g_strdup(trouble->message);
			engine->wake_at = engine->now + RETRY_SECONDS;
		} else {
			g_propagate_error(error, g_steal_pointer(&trouble));
			return false;
		}
		if (!await_event(senses, engine->wake_at))
			continue;
		if (engine_is_daemon(engine))
			reload(engine);
		else
			raise(SIGTERM);
	}
	return false;
}

/* Touches no table until the workers are gone, as the database may be why the engine ends. */
static void stop_workers(Engine *engine, const Senses *senses)
{
	for (bool waiting = true; waiting;) {
		waiting = false;
		engine->now = (double)g_get_real_time() / G_USEC_PER_SEC;
		engine->wake_at = INFINITY;
		for (unsigned i = 0; i < engine->attempts->len; i++) {
			const Attempt *attempt = engine->attempts->pdata[i];

			if (answers_for(engine, attempt) && !worker_has_ended(engine, attempt)) {
				worker_stop(engine, attempt);
				waiting = true;
			}
		}
		if (waiting)
			await_event(senses, engine->wake_at);
	}
	engine_tick(engine, false, NULL);
}

bool engine_run(Store *store, const char *state, const EngineOptions *options, GError **error)
{
	g_autoptr(Engine) engine = engine_new(store, state, options);
	Senses senses;

	bool finished = senses_open(&senses, engine, error) && serve(engine, &senses, error);
	if (!finished && !options->keep_workers)
		stop_workers(engine, &senses);
	senses_close(&senses);
	return finished;
}
