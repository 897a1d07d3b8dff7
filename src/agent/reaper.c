#include "agent/reaper.h"

#include "agent/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A process in an uninterruptible wait does not die; the lock is not held for ever over it. */
#define KILL_PATIENCE (30000 * NANOSECONDS_PER_MS)

static void kill_if_child(int pid, void *self)
{
	char path[32], line[512];
	snprintf(path, sizeof path, "/proc/%d/stat", pid);
	FILE *file = fopen(path, "re");
	if (!file)
		return;
	line[fread(line, 1, sizeof line - 1, file)] = '\0';
	fclose(file);
	/* "PID (NAME) STATE PARENT ...", where the name may hold anything. */
	const char *name_end = strrchr(line, ')');
	if (name_end && strlen(name_end) > 4 && strtol(name_end + 4, NULL, 10) == *(pid_t *)self)
		kill(pid, SIGKILL);
}

void reaper_kill_all(void)
{
	pid_t self = getpid();
	uint64_t start = host_now();
	for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG | __WALL)) >= 0;) {
		if (ended > 0)
			continue;
		if (host_now() - start > KILL_PATIENCE ||
		    !base_each_pid("/proc", kill_if_child, &self))
			return;
		nanosleep(&(struct timespec){.tv_nsec = NANOSECONDS_PER_MS}, NULL);
	}
}

static _Noreturn void watch_over(pid_t server, const sigset_t *signals)
{
	int status = 0;
	while (waitpid(server, &status, WNOHANG) == 0) {
		int number = sigwaitinfo(signals, NULL);
		if (number > 0 && number != SIGCHLD) {
			kill(server, number);
			kill(server, SIGCONT);
		}
	}
	reaper_kill_all();
	_exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
}

void reaper_start(bool own_session)
{
	sigset_t signals;
	host_signals(&signals);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_SETMASK, &signals, NULL);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	pid_t server = fork();
	if (server < 0) {
		perror("bisect-agent: cannot fork");
		exit(EXIT_FAILURE);
	}
	if (server > 0)
		watch_over(server, &signals);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (own_session)
		setsid();
}
