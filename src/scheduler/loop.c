/* When the engine ticks, and when it ends. */
#include "scheduler/wakeup.h"
#include "scheduler/workers.h"
#include "sys/interrupt.h"
#include "sys/log.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

static const double RETRY_SECONDS = 2;

typedef struct {
	Fd signals, wakeup;
	sigset_t old_mask;
} EventSources;

static bool sources_open(EventSources *sources, const Engine *engine, GError **error)
{
	struct sigaction hangup;
	sigset_t mask;

	/* If it were ignored, as a parent may have left it, no worker's end could be waited for. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&mask);
	sigaddset(&mask, SIGCHLD);
	sigaction(SIGHUP, NULL, &hangup);
	if (engine->setup->reload || hangup.sa_handler != SIG_IGN)
		sigaddset(&mask, SIGHUP);
	sigprocmask(SIG_BLOCK, &mask, &sources->old_mask);
	sources->wakeup = -1;
	sources->signals = signalfd(-1, &mask, SFD_NONBLOCK | SFD_CLOEXEC);
	if (sources->signals < 0)
		return error_set_errno(error, "cannot wait for signals");
	sources->wakeup = wakeup_listen(engine->state, error);
	return sources->wakeup >= 0;
}

static void sources_close(EventSources *sources)
{
	fd_close(&sources->signals);
	fd_close(&sources->wakeup);
	sigprocmask(SIG_SETMASK, &sources->old_mask, NULL);
}

/* Sleeps until something may have changed, and tells whether SIGHUP came. */
static bool await_event(const EventSources *sources, const Engine *engine)
{
	struct pollfd polled[] = {{sources->signals, POLLIN},
				  {sources->wakeup, POLLIN},
				  {interrupt_signal() ? -1 : interrupt_fd(), POLLIN}};
	double seconds = engine->wake_at - engine->setup->clock();
	struct signalfd_siginfo signal;
	char bytes[256];
	bool hung_up = false;

	poll(polled, G_N_ELEMENTS(polled),
	     isinf(seconds) ? -1 : (int)ceil(CLAMP(seconds, 0, 86400) * 1000));
	while (read(sources->wakeup, bytes, sizeof bytes) > 0)
		continue;
	while (read(sources->signals, &signal, sizeof signal) > 0)
		hung_up |= signal.ssi_signo == SIGHUP;
	return hung_up;
}

static bool answers_for(Engine *engine, const Attempt *attempt)
{
	return engine->setup->answers_for(engine, attempt, worker_is_ours(engine, attempt));
}

static bool has_work(Engine *engine)
{
	for (EACH_ATTEMPT(attempt, engine))
		if (answers_for(engine, attempt))
			return true;
	return false;
}

static bool serve(Engine *engine, const EventSources *sources, GError **error)
{
	const EngineSetup *setup = engine->setup;
	g_autofree char *last_trouble = NULL;
	bool has_ticked = false;

	while (interrupt_check(error)) {
		g_autoptr(GError) trouble = NULL;

		if (engine_tick(engine, true, &trouble)) {
			if (!has_ticked)
				workers_remove_strays(engine);
			has_ticked = true;
			g_clear_pointer(&last_trouble, g_free);
			if (setup->is_finished(engine, has_work(engine), !engine->stays))
				return true;
		} else if (setup->retries && error_is(trouble, ERROR_TRANSIENT)) {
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
		if (!await_event(sources, engine))
			continue;
		if (setup->reload)
			setup->reload(engine);
		else
			raise(SIGTERM);
	}
	return false;
}

/* Touches no table until the workers are gone, as the database may be why the engine ends. */
static void stop_workers(Engine *engine, const EventSources *sources)
{
	for (bool waiting = true; waiting;) {
		waiting = false;
		engine->now = engine->setup->clock();
		engine->wake_at = INFINITY;
		for (EACH_ATTEMPT(attempt, engine)) {
			if (answers_for(engine, attempt) && !worker_has_ended(engine, attempt)) {
				worker_stop(engine, attempt);
				waiting = true;
			}
		}
		if (waiting)
			await_event(sources, engine);
	}
	engine_tick(engine, false, NULL);
}

bool engine_run(Engine *engine, GError **error)
{
	EventSources sources;

	bool finished = sources_open(&sources, engine, error) && serve(engine, &sources, error);
	if (!finished && !engine->setup->keep_workers)
		stop_workers(engine, &sources);
	sources_close(&sources);
	return finished;
}
