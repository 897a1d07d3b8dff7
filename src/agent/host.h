/*
 * The connection to the host, over standard input and output. The agent exits from within these
 * calls when the host hangs up or stays silent, or when a signal says that the board is going down.
 */
#pragma once

#include "agent/base.h"
#include "wire/message.h"

#include <poll.h>
#include <signal.h>

#define OUT_OF_MEMORY "the agent ran out of memory"
#define NANOSECONDS_PER_MS UINT64_C(1000000)

/* Nanoseconds on the monotonic clock. */
uint64_t host_now(void);

typedef enum { FAULT_LASTING, FAULT_TRANSIENT } Fault;

/* The signals that must be blocked before host_connect(), so that they can be waited for. */
void host_signals(sigset_t *signals);

/* If `attached` to the host's terminal, a signal means the same as STOP. */
void host_connect(bool attached);

bool host_is_attached(void);
void host_set_timing(uint64_t pulse_ms, uint64_t patience_ms);

/* The next request, valid until the next call. */
void host_receive(WireMessage *message);

/* Messages are sent when there are many, or when the agent next waits. */
void host_send(const WireMessage *message);
void host_send_done(uint64_t value);

/* To be called often during long work, so that the host does not take the board for dead. */
void host_pulse(void);

enum { HOST_POLL_SLOTS = 2 };

/*
 * poll() that keeps up the connection and also returns when a child ends. The first
 * HOST_POLL_SLOTS entries are for its own use. True if the host asked to stop.
 */
bool host_poll(struct pollfd *fds, size_t count, int timeout_ms);

/* The same, with nothing else to watch. */
void host_wait(int timeout_ms);

_Noreturn void host_fail(Fault fault, const char *format, ...) PRINTF_LIKE(2);

/* Appends the text of errno. Only what an administrator must mend is lasting. */
_Noreturn void host_fail_errno(const char *format, ...) PRINTF_LIKE(1);
