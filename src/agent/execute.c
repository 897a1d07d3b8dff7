#include "agent/execute.h"

#include "agent/host.h"
#include "agent/machine.h"
#include "agent/reaper.h"
#include "agent/tree.h"
#include "agent/usage.h"
#include "agent/workdir.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	TAIL_SIZE = 2048,
	ROUND_MS = 100,
	PAUSE_MS = 10, /* of a command that is slowed, and between two of them */
	INTERRUPT_NS = 5000,
	GRACE_MS = 2000,   /* for a recorded command to end after SIGTERM */
	SHUTDOWN_MS = 500, /* for a shutdown that killed the command to reach the agent too */
	FULL_DISK = 256 << 10,
	OUTPUT_SLOT = HOST_POLL_SLOTS,
};

typedef struct {
	const WireExecute *request;
	char **argv;
	pid_t pid; /* 0: there is no command */
	int gate;  /* the child waits for a byte from it, so that sampling can be set up */
	int start_error, output;
	bool has_ended;
	int status;
	char tail[TAIL_SIZE + 1];
	size_t tail_size;
	WireBuffer whole_output; /* kept until the end, so that a slow link holds nothing up */
	Usage usage;
	uint64_t seen_running; /* the last time */
} Child;

static bool prepare_child(const WireExecute *request, int output)
{
	sigset_t none;
	sigemptyset(&none);
	if (host_is_attached()) {
		for (int fd = 0; fd < 3; fd++)
			dup2(EXECUTE_FIRST_STREAM + fd, fd);
	} else {
		setsid();
		for (int number = 1; number < NSIG; number++)
			signal(number, SIG_DFL);
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
		dup2(output, STDOUT_FILENO);
		dup2(output, STDERR_FILENO);
	}
	signal(SIGPIPE, SIG_DFL);
	sigprocmask(SIG_SETMASK, &none, NULL);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sched_setaffinity(0, sizeof(cpu_set_t), machine_run_cpus());
	char **env = wire_list_split(request->env);
	for (char **setting = env; setting && *setting; setting++)
		putenv(*setting);
	return env != NULL;
}

static void make_pipe(int ends[2])
{
	if (pipe2(ends, O_CLOEXEC) < 0)
		host_fail_errno("cannot make a pipe");
}

static void fork_child(Child *child)
{
	const char *folder = child->request->recording ? "." : workdir_run_folder();
	int gate[2], start_error[2], output[2];
	make_pipe(gate);
	make_pipe(start_error);
	make_pipe(output);
	child->pid = fork();
	if (child->pid < 0)
		host_fail_errno("cannot start %s", child->argv[0]);
	if (child->pid == 0) {
		char go;
		close(gate[1]);
		if (prepare_child(child->request, output[1]) && chdir(folder) == 0 &&
		    read(gate[0], &go, 1) == 1) {
			usage_launch(&child->usage);
			execvp(child->argv[0], child->argv);
		}
		int cause = errno;
		base_write_all(start_error[1], &cause, sizeof cause);
		_exit(127);
	}
	close(gate[0]);
	close(start_error[1]);
	close(output[1]);
	child->gate = gate[1];
	child->start_error = start_error[0];
	child->output = output[0];
	fcntl(child->output, F_SETFL, O_NONBLOCK);
}

static void release_child(Child *child)
{
	int cause;
	base_write_all(child->gate, "", 1);
	close(child->gate);
	if (read(child->start_error, &cause, sizeof cause) == sizeof cause) {
		bool passing = cause == ENOMEM || cause == EAGAIN || !child->request->recording;
		host_fail(passing ? FAULT_TRANSIENT : FAULT_LASTING, "cannot run %s: %s",
			  child->argv[0], strerror(cause));
	}
	close(child->start_error);
}

static void keep_tail(Child *child, const char *data, size_t size)
{
	size_t added = size < TAIL_SIZE ? size : TAIL_SIZE;
	size_t kept = child->tail_size < TAIL_SIZE - added ? child->tail_size : TAIL_SIZE - added;
	memmove(child->tail, child->tail + child->tail_size - kept, kept);
	memcpy(child->tail + kept, data + size - added, added);
	child->tail_size = kept + added;
}

static const char *tail_text(Child *child)
{
	for (size_t i = 0; i < child->tail_size; i++)
		if (child->tail[i] == '\0')
			child->tail[i] = '?';
	child->tail[child->tail_size] = '\0';
	return child->tail;
}

/* False if there was nothing to read. */
static bool read_output(Child *child)
{
	static char chunk[WIRE_CHUNK_SIZE];
	ssize_t size = child->output < 0 ? -1 : read(child->output, chunk, sizeof chunk);
	if (size == 0) {
		close(child->output);
		child->output = -1;
	}
	if (size <= 0)
		return false;
	if (child->request->recording)
		host_send(&(WireMessage){WIRE_DATA, .data = {chunk, size}});
	else
		keep_tail(child, chunk, size);
	WireBuffer *whole = &child->whole_output;
	if (child->request->sends_output && whole->end <= WIRE_OUTPUT_LIMIT) {
		memcpy(base_need(wire_buffer_reserve(whole, size)), chunk, size);
		whole->end += size;
	}
	return true;
}

static void send_output(WireBuffer *whole)
{
	for (size_t at = 0; at < whole->end; at += WIRE_CHUNK_SIZE) {
		WireBytes chunk = {whole->data + at, MIN(whole->end - at, WIRE_CHUNK_SIZE)};
		host_send(&(WireMessage){WIRE_DATA, .data = chunk});
	}
	wire_buffer_clear(whole);
}

static bool process_is_alive(uint64_t pid)
{
	AUTO_FREE char *path = base_format("/proc/%d/stat", (int)pid);
	AUTO_FREE char *line = base_read_line(path);
	if (!line)
		return false;
	/* A main thread that has left before the others is a zombie too. */
	const char *field = strrchr(line, ')');
	if (!field || strncmp(field, ") Z", 3) != 0)
		return true;
	enum { FIELDS_BEFORE_THREAD_COUNT = 18 };
	for (int i = 0; field && i < FIELDS_BEFORE_THREAD_COUNT; i++)
		field = strchr(field + 1, ' ');
	return field && strtol(field, NULL, 10) > 1;
}

static bool is_over(Child *child)
{
	int status;
	for (pid_t pid; (pid = usage_reap(&child->usage, child->pid, &status)) > 0;) {
		if (pid == child->pid) {
			child->has_ended = true;
			child->status = status;
		}
	}
	return child->has_ended || (child->request->target == WIRE_TARGET_PROCESS &&
				    !process_is_alive(child->request->pid));
}

/* Gives the milliseconds until it is due again. */
static uint64_t watch(Child *child)
{
	Threads *threads = &child->usage.threads;
	uint64_t now = child->seen_running = host_now();
	if (child->request->recording)
		return ROUND_MS;
	if (now >= threads->next_look)
		threads_look(threads);
	return (threads->next_look - now) / NANOSECONDS_PER_MS + 1;
}

/*
 * Stops the command in every other span of time. In the rest it is interrupted so often that much
 * of its own processor time goes on that. Gives the milliseconds until the next span.
 */
static uint64_t slow_down(const Child *child, uint64_t spent_ms)
{
	uint64_t left_ms = PAUSE_MS - spent_ms % PAUSE_MS;
	if (spent_ms / PAUSE_MS % 2) {
		kill(-child->pid, SIGSTOP);
		return left_ms;
	}
	prctl(PR_SET_TIMERSLACK, 1);
	for (uint64_t end = host_now() + left_ms * NANOSECONDS_PER_MS; host_now() < end;) {
		kill(-child->pid, SIGSTOP);
		kill(-child->pid, SIGCONT);
		nanosleep(&(struct timespec){.tv_nsec = INTERRUPT_NS}, NULL);
	}
	prctl(PR_SET_TIMERSLACK, 0);
	return 0;
}

/* False if it was cut short. */
static bool wait_until_over(Child *child, Sampler *sampler, uint64_t limit_ms, bool may_stop)
{
	size_t count = OUTPUT_SLOT + 1 + (sampler ? sampler_ring_count(sampler) : 0);
	AUTO_FREE struct pollfd *fds = base_need(calloc(count, sizeof *fds));
	if (sampler)
		sampler_watch_rings(sampler, fds + OUTPUT_SLOT + 1);
	uint64_t start = host_now();
	bool stopped = false;
	while (!is_over(child)) {
		uint64_t spent_ms = (host_now() - start) / NANOSECONDS_PER_MS;
		if (stopped || (limit_ms && spent_ms >= limit_ms))
			return false;
		uint64_t left_ms = watch(child);
		if (child->request->slowed && child->pid)
			left_ms = slow_down(child, spent_ms);
		if (sampler)
			sampler_drain(sampler);
		if (limit_ms)
			left_ms = MIN(left_ms, limit_ms - spent_ms);
		fds[OUTPUT_SLOT] = (struct pollfd){child->output, POLLIN};
		stopped = host_poll(fds, count, left_ms < ROUND_MS ? (int)left_ms : ROUND_MS) &&
			  may_stop;
		if (fds[OUTPUT_SLOT].revents)
			read_output(child);
		/* The ring of a thread that has ended is always ready; the timer serves it. */
		for (size_t i = OUTPUT_SLOT + 1; i < count; i++)
			if (fds[i].revents & POLLHUP)
				fds[i].fd = -1;
	}
	return true;
}

/* A command that a shutdown killed, or that found the disk full, says nothing of its commit. */
static void rule_out_board_faults(const WireEnded *ended)
{
	uint64_t number = ended->signal ? ended->signal : ended->exit_status - 128;
	if (number == SIGTERM || number == SIGKILL || number == SIGHUP) {
		uint64_t end = host_now() + SHUTDOWN_MS * NANOSECONDS_PER_MS;
		while (host_now() < end)
			host_wait(ROUND_MS);
	}
	if (tree_free_space(workdir_path()) < FULL_DISK ||
	    strstr(ended->output, strerror(ENOSPC)) || strstr(ended->output, strerror(EDQUOT)))
		host_fail(FAULT_TRANSIENT, "the disk filled up during a run in %s",
			  workdir_run_folder());
}

/* The agent may notice an end late: it can be reading symbols, or be kept waiting itself. */
static uint64_t true_duration(const Child *child, uint64_t noticed, uint64_t recorded)
{
	uint64_t start = child->usage.launch->time;
	uint64_t at_least = child->seen_running > start ? child->seen_running - start : 0;
	if (!child->has_ended || !recorded || child->request->recording)
		return noticed - start;
	return MIN(noticed - start, MAX(recorded, at_least));
}

void execute_serve(const WireExecute *request, Sampler *sampler)
{
	AUTO_FREE char **argv = base_need(wire_list_split(request->argv));
	Child child = {.request = request, .argv = argv, .output = -1};
	usage_start(&child.usage);
	if (argv[0])
		fork_child(&child);
	if (sampler)
		sampler_attach(sampler, request, child.pid);
	if (child.pid)
		release_child(&child);

	WireEnded ended = {0};
	ended.cut_short = !wait_until_over(&child, sampler, request->time_limit_ms, true);
	uint64_t noticed = host_now();
	usage_stop(&child.usage);
	ended.nanoseconds = true_duration(&child, noticed, sampler ? sampler_detach(sampler) : 0);
	if (child.has_ended) {
		ended.exit_status = WIFEXITED(child.status) ? WEXITSTATUS(child.status) : 0;
		ended.signal = WIFSIGNALED(child.status) ? WTERMSIG(child.status) : 0;
	} else if (child.pid && request->recording) {
		kill(child.pid, SIGTERM);
		wait_until_over(&child, NULL, GRACE_MS, false);
	}
	reaper_kill_all();
	while (read_output(&child))
		continue;
	if (child.output >= 0)
		close(child.output);

	send_output(&child.whole_output);
	ended.usage = usage_finish(&child.usage);
	ended.output = tail_text(&child);
	if (!request->recording && (ended.exit_status || ended.signal))
		rule_out_board_faults(&ended);
	host_send(&(WireMessage){WIRE_ENDED, .ended = ended});
}
