/* A child process at whose far end is a shell, and then an agent. No call waits for ever. */
#pragma once

#include "sys/error.h"
#include "wire/message.h"

typedef struct Link Link;

/* An `attached` child shares our terminal, and finds our streams at descriptors 3 to 5. */
Link *link_start(const char *const *argv, bool attached, GError **error);

/* Hangs up, and kills the child if it does not end then. Accepts NULL. */
void link_close(Link *link);

/* Seconds of silence after which the far end is taken for dead; 0: no limit. */
void link_set_timeout(Link *link, double seconds);

/* From now on a signal is passed on as STOP instead of being an error. */
void link_stop_on_signal(Link *link);

/* True once the connection itself has failed or was interrupted. */
bool link_is_broken(const Link *link);

/* Waits for output, its end or a signal. True if none came. */
bool link_is_silent_for(const Link *link, double seconds);

/* For talking to the shell. Lines that do not start with `mark` are skipped; the mark is cut. */
bool link_write(Link *link, const void *data, size_t size, GError **error);
char *link_read_line(Link *link, const char *mark, GError **error);

/* For talking to the agent. Its FAILURE becomes an error, and its pulse is answered. */
bool link_send(Link *link, const WireMessage *message, GError **error);

/* The message is valid until the next call on the link. */
bool link_receive(Link *link, WireMessage *message, GError **error);

/* Sends a request whose only answer is one message of that type. */
bool link_ask(Link *link, const WireMessage *request, WireType type, WireMessage *answer,
	      GError **error);

/* Tells the agent that we are still here. To be called during long work between requests. */
bool link_pulse(Link *link, GError **error);

/* Sets the error for a message that makes no sense, and returns false. */
bool link_garbled(GError **error);
