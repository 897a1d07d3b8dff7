/* The one process that plans and ingests for a state folder. See docs/architecture.md. */
#pragma once

#include "scheduler/work.h"

/* All that the engine knows of what it is for. */
typedef struct {
	const WorkKind *const *kinds; /* in the order in which they plan, ending with NULL */
	double (*clock)(void);        /* Unix time */
	void *context;

	/* Drops all that was kept from earlier ticks: ids and Jobs are about to become invalid. */
	void (*forget)(void *context);
	/* Asked of each attempt after each tick. If it is not, its worker is stopped. */
	bool (*wants)(Engine *engine, const Attempt *attempt);

	/* The rest is for engine_run(). Asked after each tick; `is_idle` if nothing is due soon. */
	bool (*is_finished)(Engine *engine, bool has_work, bool is_idle);
	/* Whether the attempt counts for `has_work`, and is stopped when a signal comes. */
	bool (*answers_for)(Engine *engine, const Attempt *attempt, bool started_here);
	void (*reload)(Engine *engine); /* at SIGHUP; if NULL, that stops the engine */
	bool retries;                   /* a tick that met a full disk or a busy database */
	bool keep_workers;              /* at a signal, leave them for the next engine */
} EngineSetup;

Engine *engine_new(Store *store, const char *state, const EngineSetup *setup);
void engine_free(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_free)

/* Ingests and, with `plan`, starts new work. A tick that fails has changed nothing. */
bool engine_tick(Engine *engine, bool plan, GError **error);

/* When the last tick asked for the next; INFINITY if it did not. */
double engine_next_tick(const Engine *engine);

/*
 * Ticks until it is finished. The caller holds the engine's lock (see state/locks.h) and has called
 * interrupt_catch(). A signal stops the workers, and gives ERROR_INTERRUPTED.
 */
bool engine_run(Engine *engine, GError **error);
