/*
 * Kinds of work, and what the engine offers them.
 *
 * Each tick is one transaction: results that have arrived are ingested, then every kind plans. Once
 * it is committed, a worker is forked for each attempt that was planned. If a hook or the database
 * fails, all of the tick is undone and done again later, so hooks keep their state in the database.
 */
#pragma once

#include "job/job.h"
#include "store/attempt.h"

typedef struct Engine Engine;

/* What a worker has. It may block, but must not touch the database. */
typedef struct {
	const char *state;
	const Job *job; /* of the attempt's config, or NULL */
	const json_t *request;
	const GPtrArray *withheld; /* names of variables that the worker does not inherit */
} Work;

typedef struct {
	const char *name;
	/* Starts what is due, at every tick, so it must be cheap. NULL if hunts start it. */
	bool (*plan)(Engine *engine, GError **error);
	/* In the worker. SIGTERM asks it to stop: see sys/interrupt.h. */
	json_t *(*work)(const Work *work, GError **error);
	bool (*ingest)(Engine *engine, const Attempt *attempt, const json_t *result,
		       GError **error);
	/*
	 * The worker gave an error. One that was stopped or killed gives ERROR_INTERRUPTED, and may
	 * have done any part of its work.
	 */
	void (*fail)(Engine *engine, const Attempt *attempt, const GError *why);
	/* It runs what commits hold, whose output is published, so it gets no job's secrets. */
	bool runs_commits;
} WorkKind;

#define WORK_KIND(name) extern const WorkKind name##_work;
#include "scheduler/kinds.def"
#undef WORK_KIND

Store *engine_store(Engine *engine);
const char *engine_state(const Engine *engine);

/* Unix time at the start of the tick. */
double engine_now(const Engine *engine);

/* The job of a config, which lives at least until the tick ends. */
const Job *engine_job(Engine *engine, int64_t config, GError **error);

/* The Attempts in flight, those planned in this tick included. */
const GPtrArray *engine_attempts(const Engine *engine);
bool engine_is_busy(const Engine *engine, const char *resource);

/* `order` is copied; its id, kind and time are filled in. Its resource must not be busy. */
void engine_start(Engine *engine, const WorkKind *kind, const Attempt *order);

/* Asks for a tick at that time, if the engine still runs then. Ask again at each tick. */
void engine_wake_at(Engine *engine, double when);

/* The same, and an engine that would end for lack of work stays for it. */
void engine_wait_until(Engine *engine, double when);
