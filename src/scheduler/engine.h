/* The one process that plans and ingests for a state folder. See docs/architecture.md. */
#pragma once

#include "store/db.h"

typedef struct {
	/*
	 * For a command: serves the hunts that commands wait for, until this one has ended or a
	 * daemon wants the state folder. 0 for the daemon, which serves all work.
	 */
	int64_t hunt;
	void (*after_tick)(void *data);
	void *data;

	const char *const *job_paths; /* read again at SIGHUP */
	GHashTable *roster;           /* what roster_load() made of them */
	bool once;                    /* end when nothing is left to do now */
	bool keep_workers;            /* at a signal, leave them for the next engine */
} EngineOptions;

/*
 * The caller holds the engine's lock (see scheduler/presence.h) and has called interrupt_catch(). A
 * signal stops the workers, and gives ERROR_INTERRUPTED.
 */
bool engine_run(Store *store, const char *state, const EngineOptions *options, GError **error);

/* Closes the connections that are kept open to the boards of a config. */
void engine_hang_up(Store *store, int64_t config);
