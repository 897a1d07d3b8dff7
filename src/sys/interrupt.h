/* Turns SIGINT and SIGTERM into a request to stop, so that clean-up can run. */
#pragma once

#include "sys/error.h"

/* Installs the handlers and ignores SIGPIPE. After a fork, call it again in the child. */
void interrupt_catch(void);

/* The signal that arrived, or 0. */
int interrupt_signal(void);

/* Readable once a signal has arrived, for poll(); -1 before interrupt_catch(). */
int interrupt_fd(void);

/* Fails with ERROR_INTERRUPTED once a signal has arrived. */
bool interrupt_check(GError **error);
