/* The engine as a service. */
#pragma once

#include "scheduler/engine.h"

/*
 * Follows the jobs at `options.job_paths` until a signal comes or, with `options.once`, nothing is
 * left to do now. Then it fails with whatever keeps one of them from moving on; and if another
 * daemon has the state folder, it leaves its jobs to that one.
 */
bool daemon_run(Store *store, const char *state, EngineOptions options, GError **error);
