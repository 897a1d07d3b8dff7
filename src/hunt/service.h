/* What an engine is running for: its context, which the kinds of work of this folder share. */
#pragma once

#include "scheduler/work.h"

typedef struct {
	/*
	 * For a command: serves the hunts that commands wait for, until these have ended or a
	 * daemon wants the state folder. NULL for the daemon, which serves all work.
	 */
	const int64_t *awaited; /* ends with 0 */
	void (*after_tick)(void *data);
	void *data;

	const char *const *job_paths; /* read again at SIGHUP */
	GHashTable *followed;         /* job -> config, from follow_jobs() */
	bool once;                    /* end when nothing is left to do now */
	bool keep_workers;            /* at a signal, leave them for the next engine */

	/* Kept between ticks. */
	GHashTable *hunts;       /* id -> Hunt */
	GHashTable *run_recipes; /* config -> one for each benchmark of its job */
	GHashTable *turns;       /* job -> when it was last served */
	size_t turn;
	double clock_offset; /* Unix time less the time since boot */
} Service;

static inline Service *service_of(const Engine *engine)
{
	return engine_context(engine);
}

static inline bool service_is_daemon(const Engine *engine)
{
	return service_of(engine)->awaited == NULL;
}

extern const WorkKind hunts_work, probe_work, build_work, measure_work, expand_work, audit_work,
	publish_work, revert_work, pass_work, look_work, gc_work;
