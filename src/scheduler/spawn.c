#include "scheduler/spawn.h"

#include "state/paths.h"
#include "sys/interrupt.h"
#include "sys/lock.h"
#include "sys/log.h"
#include "sys/text.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#define PROCESS_NAME "bisect-worker"

enum { RESULT_VERSION = 1 };

/* Above all the engine's locks: it must be free to end, and another to start. */
static void close_inherited(Fd lock)
{
	g_auto(GStrv) names = file_list("/proc/self/fd", NULL);

	for (char **name = names; name && *name; name++) {
		int fd = (int)g_ascii_strtoll(*name, NULL, 10);

		if (fd > STDERR_FILENO && fd != lock && fd != interrupt_fd())
			close(fd);
	}
}

static void detach(Fd lock, Fd log)
{
	sigset_t none;

	log_progress_forget();
	setsid();
	prctl(PR_SET_NAME, PROCESS_NAME);
	dprintf(lock, "%d\n", (int)getpid());
	dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
	dup2(log, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	interrupt_catch();
	close_inherited(lock);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

static bool do_work(const WorkKind *kind, const Work *work, const char *path)
{
	g_autoptr(GError) error = NULL;
	const void *result = kind->work(work, &error);
	g_autoptr(json_t) answer = json_pack("{s:i}", "version", RESULT_VERSION);

	if (result) {
		json_object_set_new(answer, "result", record_to_json(kind->result, result));
	} else {
		g_autofree char *message = text_redact(error->message);
		int code = error->domain == BISECT_ERROR ? error->code : ERROR_FAILED;

		json_object_set_new(answer, "error", json_text(message));
		json_object_set_new(answer, "code",
				    json_integer(interrupt_signal() ? ERROR_INTERRUPTED : code));
		g_clear_error(&error);
	}
	if (json_write_file(path, answer, &error))
		return true;
	log_error("%s", error->message);
	return false;
}

pid_t spawn_worker(int64_t attempt, const WorkKind *kind, Work work, const GPtrArray *withheld,
		   GError **error)
{
	g_autofree char *lock_path = state_attempt_file(work.state, attempt, "lock");
	g_autofree char *log_path = state_attempt_file(work.state, attempt, "log");
	g_autofree char *result_path = state_attempt_file(work.state, attempt, "result");
	sigset_t all, before;

	g_auto(Fd) lock = lock_take(lock_path, error);
	if (lock < 0)
		return 0;
	g_auto(Fd) log = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (log < 0)
		return error_set_errno(error, "cannot create %s", log_path);

	/* Until the child has handlers of its own, a signal to it would wake the engine. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	fflush(NULL);
	pid_t pid = fork();
	if (pid == 0) {
		detach(lock, log);
		for (unsigned i = 0; withheld && i < withheld->len; i++)
			g_unsetenv(withheld->pdata[i]);
		work.arena = arena_new();
		_exit(do_work(kind, &work, result_path) ? 0 : 1);
	}
	if (pid < 0)
		error_set_errno(error, "cannot start a worker");
	sigprocmask(SIG_SETMASK, &before, NULL);
	return MAX(pid, 0);
}

pid_t spawn_find(const char *state, int64_t attempt)
{
	g_autofree char *lock_path = state_attempt_file(state, attempt, "lock");
	g_autofree char *text = file_read(lock_path, 32, NULL, NULL);
	pid_t pid = text ? (pid_t)g_ascii_strtoll(text, NULL, 10) : 0;
	g_autofree char *name_path = g_strdup_printf("/proc/%d/comm", (int)pid);
	g_autofree char *name = NULL;

	/* The number may since have gone to another process. */
	if (pid > 0 && lock_is_held(lock_path) &&
	    g_file_get_contents(name_path, &name, NULL, NULL) &&
	    g_str_equal(name, PROCESS_NAME "\n"))
		return pid;
	return 0;
}

json_t *spawn_read_result(const char *path, GError **error)
{
	g_autoptr(json_t) answer = json_read_file(path, NULL);
	json_t *result = json_object_get(answer, "result");
	const char *message = json_get_text(answer, "error");

	if (json_get_integer(answer, "version") != RESULT_VERSION || !(result || message))
		error_set_code(error, ERROR_INTERRUPTED, "%s cannot be read", path);
	else if (message)
		error_set_code(error, json_get_integer(answer, "code"), "%s", message);
	else
		return json_incref(result);
	return NULL;
}
