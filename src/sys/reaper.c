#include "sys/reaper.h"

#include "sys/file.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Time for srun, ssh or make to pass on SIGTERM before they are killed. */
enum { GRACE_MILLISECONDS = 3000 };

G_NORETURN static void fail_to_start(int report_fd)
{
	const ReaperReport report = {.start_errno = errno ? errno : EINVAL};

	file_write_all(report_fd, &report, sizeof report);
	_exit(127);
}

G_NORETURN static void execute(const Command *command, char **environment,
			       const ReaperChannels *channels)
{
	sigset_t none;

	for (int number = 1; number < SIGRTMIN; number++)
		signal(number, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setpgid(0, 0);
	for (int stream = 0; stream < 3; stream++)
		if (dup2(channels->streams[stream], stream) < 0)
			fail_to_start(channels->report);
	if (command->folder && chdir(command->folder) != 0)
		fail_to_start(channels->report);
	if (command->prepare && !command->prepare(command->prepare_data))
		fail_to_start(channels->report);
	environ = environment;
	execvp(command->argv[0], (char *const *)command->argv);
	fail_to_start(channels->report);
}

/* Whoever waits for the end of a pipe must not wait for us. Files stay open: they may be locks. */
static void close_foreign_pipes(const ReaperChannels *channels)
{
	g_auto(GStrv) names = file_list("/proc/self/fd", NULL);

	for (char **name = names; name && *name; name++) {
		int fd = atoi(*name);
		struct stat status;

		if (fd != channels->stop && fd != channels->report && fstat(fd, &status) == 0 &&
		    (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
			close(fd);
	}
}

static pid_t parent_of(const char *pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%s/stat", pid);
	g_autofree char *line = file_read(path, 4096, NULL, NULL);
	const char *name_end = line ? strrchr(line, ')') : NULL;

	return name_end && strlen(name_end) > 4 ? atoi(name_end + 4) : 0;
}

/* Orphans come to a subreaper, so killing our children until none is left ends all descendants. */
static void kill_descendants(void)
{
	for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
		if (ended > 0)
			continue;
		g_auto(GStrv) names = file_list("/proc", NULL);
		bool killed = false;

		for (char **name = names; name && *name; name++)
			if (g_ascii_isdigit(**name) && parent_of(*name) == getpid())
				killed |= kill(atoi(*name), SIGKILL) == 0;
		if (!killed)
			return;
		waitpid(-1, NULL, 0);
	}
}

static int wait_for_command(pid_t child, int stop)
{
	sigset_t child_signal;
	int timeout = -1;

	sigemptyset(&child_signal);
	sigaddset(&child_signal, SIGCHLD);
	struct pollfd watched[] = {{signalfd(-1, &child_signal, SFD_NONBLOCK), POLLIN},
				   {stop, POLLIN}};
	for (;;) {
		struct signalfd_siginfo ignored;
		int status = 0;

		while (read(watched[0].fd, &ignored, sizeof ignored) > 0)
			continue;
		for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
			if (ended == child)
				return status;
		if (poll(watched, G_N_ELEMENTS(watched), timeout) == 0) {
			kill(-child, SIGKILL);
			kill(child, SIGKILL);
		} else if (watched[1].revents) {
			kill(-child, SIGTERM);
			watched[1].fd = -1;
			timeout = GRACE_MILLISECONDS;
		}
	}
}

void reaper_run(const Command *command, char **environment, const ReaperChannels *channels)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	signal(SIGCHLD, SIG_DFL);
	/* No terminal: a command cannot stop at a prompt, and Ctrl-C reaches it only through us. */
	setsid();
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	prctl(PR_SET_NAME, "bisect-reaper");

	pid_t child = fork();
	if (child < 0)
		fail_to_start(channels->report);
	if (child == 0)
		execute(command, environment, channels);
	setpgid(child, child);
	close_foreign_pipes(channels);

	const ReaperReport report = {.wait_status = wait_for_command(child, channels->stop)};
	kill_descendants();
	file_write_all(channels->report, &report, sizeof report);
	_exit(0);
}
