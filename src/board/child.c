#include "board/child.h"

#include "sys/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	SAID_LIMIT = 1500,
	TIDY_MS = 20000, /* for an agent to remove its run folder, and for srun to free its node */
	HANG_UP_MS = 300,
	GRACE_MS = 3000,
	ABOVE_STREAMS = 10,
};

/* Without a terminal nothing stops at a prompt, and Ctrl-C arrives only through us. */
static void prepare_detached(void *unused G_GNUC_UNUSED)
{
	setsid();
	prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* GLib resets SIGHUP, which nohup ignores. */
static void prepare_attached(void *on_hang_up)
{
	sigaction(SIGHUP, on_hang_up, NULL);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static Fd copy_stream(int stream)
{
	Fd copy = fcntl(stream, F_DUPFD_CLOEXEC, ABOVE_STREAMS);

	if (copy >= 0)
		return copy;
	g_auto(Fd) nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	return fcntl(nothing, F_DUPFD_CLOEXEC, ABOVE_STREAMS);
}

static bool spawn(Child *child, const char *const *argv, GError **error)
{
	static const int targets[] = {3, 4, 5};
	size_t count = child->is_attached ? G_N_ELEMENTS(targets) : 0;
	Fd streams[G_N_ELEMENTS(targets)];
	g_autoptr(GError) cause = NULL;
	struct sigaction on_hang_up;

	sigaction(SIGHUP, NULL, &on_hang_up);
	for (size_t i = 0; i < count; i++)
		streams[i] = copy_stream((int)i);
	bool started = g_spawn_async_with_pipes_and_fds(
		NULL, argv, NULL,
		G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES,
		child->is_attached ? prepare_attached : prepare_detached, &on_hang_up,
		child->input_reader, -1, -1, count ? streams : NULL, count ? targets : NULL, count,
		&child->pid, NULL, &child->output, &child->errors, &cause);
	for (size_t i = 0; i < count; i++)
		fd_close(&streams[i]);
	if (started)
		return true;
	if (g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT))
		return error_set(error, "cannot start %s: there is no such program", argv[0]);
	bool lasting = g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_ACCES) ||
		       g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOEXEC);
	return error_set_code(error, lasting ? ERROR_FAILED : ERROR_TRANSIENT,
			      "cannot start %s: %s", argv[0], cause->message);
}

bool child_start(Child *child, const char *const *argv, bool attached, GError **error)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_set_errno(error, "cannot start %s", argv[0]);
	*child = (Child){.is_attached = attached, .input_reader = ends[0], .input = ends[1]};
	if (!spawn(child, argv, error)) {
		fd_close(&child->input_reader);
		fd_close(&child->input);
		return false;
	}
	fcntl(child->input, F_SETFL, O_NONBLOCK);
	fcntl(child->output, F_SETFL, O_NONBLOCK);
	fcntl(child->errors, F_SETFL, O_NONBLOCK);
	child->program = g_path_get_basename(argv[0]);
	child->said = g_string_new(NULL);
	return true;
}

/* Closes the descriptor at its end. */
static void read_tail(Fd *fd, GString *tail)
{
	char chunk[1 << 16];
	ssize_t size = read(*fd, chunk, sizeof chunk);

	if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
		fd_close(fd);
	if (size <= 0 || !tail)
		return;
	g_string_append_len(tail, chunk, size);
	if (tail->len > SAID_LIMIT)
		g_string_erase(tail, 0, (gssize)tail->len - SAID_LIMIT);
}

void child_read_errors(Child *child)
{
	read_tail(&child->errors, child->said);
}

/* Leaves a zombie, which keeps the number of its process group from being used again. */
static bool has_exited(Child *child)
{
	siginfo_t info = {0};

	if (waitid(P_PID, child->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0)
		return false;
	child->status = info.si_code == CLD_EXITED ? info.si_status : -info.si_status;
	return true;
}

/* Discards its output meanwhile, so that it cannot block on that. */
static bool wait_for_exit(Child *child, int limit_ms)
{
	int64_t deadline = g_get_monotonic_time() + (int64_t)limit_ms * 1000;

	for (long pause_ns = 20000; !has_exited(child); pause_ns = MIN(2 * pause_ns, 20000000)) {
		struct pollfd watched[] = {{child->output, POLLIN}, {child->errors, POLLIN}};

		if (g_get_monotonic_time() > deadline)
			return false;
		if (ppoll(watched, G_N_ELEMENTS(watched), &(struct timespec){0, pause_ns}, NULL) >
		    0)
			pause_ns = 10000;
		if (watched[0].revents)
			read_tail(&child->output, NULL);
		if (watched[1].revents)
			child_read_errors(child);
	}
	return true;
}

char *child_explain(Child *child, bool is_ending)
{
	GString *text = g_string_new(NULL);

	if (is_ending && wait_for_exit(child, HANG_UP_MS))
		g_string_append_printf(text, " (%s %s %d)", child->program,
				       child->status < 0 ? "was killed by signal"
							 : "exited with status",
				       ABS(child->status));
	child_read_errors(child);
	g_autofree char *redacted = text_redact(child->said->str);
	g_autofree char *said = text_clean_line(g_strstrip(redacted), 0);
	if (*said)
		g_string_append_printf(text, ": %s", said);
	return g_string_free(text, FALSE);
}

void child_end(Child *child, bool is_healthy)
{
	pid_t target = child->is_attached ? child->pid : -child->pid;

	fd_close(&child->input);
	/* After a clean end the group is spared: it holds the proxy of a shared ssh connection. */
	if (!wait_for_exit(child, is_healthy ? TIDY_MS : HANG_UP_MS)) {
		kill(target, SIGTERM);
		kill(target, SIGCONT);
		wait_for_exit(child, GRACE_MS);
		kill(target, SIGKILL);
		wait_for_exit(child, GRACE_MS);
	}
	waitpid(child->pid, NULL, WNOHANG);
	fd_close(&child->input_reader);
	fd_close(&child->output);
	fd_close(&child->errors);
	g_string_free(child->said, TRUE);
	g_free(child->program);
}
