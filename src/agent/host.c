#include "agent/host.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

enum { TICK_MS = 250, FAILURE_TEXT_SIZE = 2048 };

static struct {
	WireBuffer input, output;
	WireBuffer request; /* its own copy, since input arrives while a request is served */
	int signals;
	bool attached, stop_asked;
	uint64_t pulse, patience; /* nanoseconds */
	uint64_t last_sent, last_heard;
} host = {.pulse = 1000 * NANOSECONDS_PER_MS};

uint64_t host_now(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000 * NANOSECONDS_PER_MS + now.tv_nsec;
}

void host_signals(sigset_t *signals)
{
	static const int numbers[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXFSZ};
	sigemptyset(signals);
	for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
		sigaddset(signals, numbers[i]);
	/* A blocked signal arrives even if it is ignored, which would defeat nohup. */
	struct sigaction hang_up;
	if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler == SIG_IGN)
		sigdelset(signals, SIGHUP);
}

void host_connect(bool attached)
{
	sigset_t signals;
	host_signals(&signals);
	host.attached = attached;
	host.last_sent = host.last_heard = host_now();
	host_send(&(WireMessage){WIRE_HELLO, .value = WIRE_VERSION});
	host.signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	if (host.signals < 0)
		host_fail_errno("cannot wait for signals");
}

bool host_is_attached(void)
{
	return host.attached;
}

void host_set_timing(uint64_t pulse_ms, uint64_t patience_ms)
{
	host.pulse = pulse_ms * NANOSECONDS_PER_MS;
	host.patience = patience_ms * NANOSECONDS_PER_MS;
}

static bool patience_ended(uint64_t since)
{
	return host.patience && host_now() - since > host.patience;
}

/* Writes no more at once than a pipe is sure to take, so that a dead link cannot block it. */
static void flush(void)
{
	WireBuffer *output = &host.output;
	uint64_t progress = host_now();
	while (output->start < output->end) {
		struct pollfd room = {STDOUT_FILENO, POLLOUT};
		if (poll(&room, 1, TICK_MS) <= 0) {
			if (patience_ended(progress))
				exit(EXIT_FAILURE);
			continue;
		}
		size_t size = output->end - output->start;
		ssize_t written = write(STDOUT_FILENO, output->data + output->start,
					size < PIPE_BUF ? size : PIPE_BUF);
		if (written < 0 && errno != EINTR && errno != EAGAIN)
			exit(EXIT_FAILURE);
		output->start += written > 0 ? written : 0;
		progress = host.last_sent = host_now();
	}
}

void host_send(const WireMessage *message)
{
	if (!wire_encode(&host.output, message))
		exit(EXIT_FAILURE);
	if (host.output.end - host.output.start >= WIRE_CHUNK_SIZE)
		flush();
}

void host_send_done(uint64_t value)
{
	host_send(&(WireMessage){WIRE_DONE, .value = value});
}

void host_pulse(void)
{
	if (host_now() - host.last_sent < host.pulse)
		return;
	host_send(&(WireMessage){WIRE_ALIVE});
	flush();
}

static void read_input(void)
{
	char *room = wire_buffer_reserve(&host.input, WIRE_CHUNK_SIZE);
	if (!room)
		host_fail(FAULT_TRANSIENT, OUT_OF_MEMORY);
	ssize_t size = read(STDIN_FILENO, room, WIRE_CHUNK_SIZE);
	if (size < 0 && (errno == EINTR || errno == EAGAIN))
		return;
	if (size <= 0)
		exit(EXIT_SUCCESS);
	host.input.end += size;
	host.last_heard = host_now();
}

static void read_signals(void)
{
	struct signalfd_siginfo info;
	while (read(host.signals, &info, sizeof info) == sizeof info) {
		if (info.ssi_signo == SIGCHLD || info.ssi_signo == SIGXFSZ)
			continue;
		if (!host.attached)
			host_fail(FAULT_TRANSIENT, "the agent was stopped by signal %u",
				  info.ssi_signo);
		host.stop_asked = true;
	}
}

static void wait_for_events(struct pollfd *fds, size_t count, int timeout_ms)
{
	flush();
	fds[0] = (struct pollfd){STDIN_FILENO, POLLIN};
	fds[1] = (struct pollfd){host.signals, POLLIN};
	if (poll(fds, count, timeout_ms < TICK_MS ? timeout_ms : TICK_MS) < 0 && errno != EINTR)
		host_fail_errno("cannot wait");
	if (fds[1].revents)
		read_signals();
	if (fds[0].revents)
		read_input();
	if (patience_ended(host.last_heard))
		exit(EXIT_FAILURE);
}

static bool take_request(WireMessage *message)
{
	for (;;) {
		WireStatus status = wire_decode(&host.input, message);
		if (status == WIRE_MALFORMED)
			host_fail(FAULT_TRANSIENT, "the agent received a garbled message");
		if (status == WIRE_INCOMPLETE)
			return false;
		if (message->type == WIRE_STOP)
			host.stop_asked = true;
		else if (message->type != WIRE_ALIVE)
			return true;
	}
}

void host_receive(WireMessage *message)
{
	struct pollfd fds[HOST_POLL_SLOTS];
	while (!take_request(message))
		wait_for_events(fds, HOST_POLL_SLOTS, TICK_MS);
	if (!wire_encode(&host.request, message))
		host_fail(FAULT_TRANSIENT, OUT_OF_MEMORY);
	wire_decode(&host.request, message);
}

bool host_poll(struct pollfd *fds, size_t count, int timeout_ms)
{
	host_pulse();
	wait_for_events(fds, count, timeout_ms);
	WireMessage message;
	if (take_request(&message))
		host_fail(FAULT_TRANSIENT, "the agent received a request out of turn");
	return host.stop_asked;
}

void host_wait(int timeout_ms)
{
	struct pollfd fds[HOST_POLL_SLOTS];
	host_poll(fds, HOST_POLL_SLOTS, timeout_ms);
}

void host_fail(Fault fault, const char *format, ...)
{
	char text[FAILURE_TEXT_SIZE];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text, sizeof text, format, arguments);
	va_end(arguments);
	host_send(&(WireMessage){WIRE_FAILURE, .failure = {fault == FAULT_TRANSIENT, text}});
	flush();
	exit(EXIT_FAILURE);
}

void host_fail_errno(const char *format, ...)
{
	int cause = errno;
	char text[FAILURE_TEXT_SIZE];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text, sizeof text, format, arguments);
	va_end(arguments);
	bool lasting = cause == EACCES || cause == EPERM || cause == ENOTDIR || cause == EINVAL ||
		       cause == ENAMETOOLONG || cause == ENOSYS;
	host_fail(lasting ? FAULT_LASTING : FAULT_TRANSIENT, "%s: %s", text, strerror(cause));
}
