/* A socket that waits for clients. */
#pragma once

#include "sys/file.h"

typedef struct {
	Fd socket;
	char *address; /* HOST:PORT in numbers, with the port that it really got */
	bool is_loopback;
} Listener;

/* `address` is HOST:PORT, [IPv6]:PORT or, for loopback, PORT or :PORT. Port 0 picks a free one. */
bool listener_open(Listener *listener, const char *address, GError **error);

void listener_clear(Listener *listener);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listener, listener_clear)
