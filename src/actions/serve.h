/* The engine with all kinds of work, for the daemon or for a command. */
#pragma once

#include "hunt/service.h"

/* See engine_run(). A reload replaces `service->followed`. */
bool service_run(Store *store, const char *state, Service *service, GError **error);

/* Closes the connections that are kept open to the boards of a config. */
void service_hang_up(Store *store, int64_t config);
