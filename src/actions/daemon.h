/* The engine as a service. */
#pragma once

#include "hunt/service.h"

/*
 * Follows the jobs at `service.job_paths` until a signal comes or, with `service.once`, nothing is
 * left to do now. Then it fails with whatever keeps one of them from moving on; and if another
 * daemon has the state folder, it leaves its jobs to that one.
 */
bool daemon_run(Store *store, const char *state, Service service, GError **error);
