/*
 * Kinds of work, and what the engine offers them.
 *
 * Each tick is one transaction: results that have arrived are ingested, then every kind plans. Once
 * it is committed, a worker is forked for each attempt that was planned. If a hook or the database
 * fails, all of the tick is undone and done again later, so hooks keep their state in the database.
 */
#pragma once

#include "job/job.h"
#include "store/db.h"

typedef struct Engine Engine;
typedef struct WorkKind WorkKind;

/* Work that a worker has in hand. It lives until the tick ends. */
typedef struct {
	int64_t id;
	const WorkKind *kind; /* NULL for one that only another version can read */
	const char *resource; /* what it occupies, such as "board/tx1-01" or "outbox/7" */
	int64_t hunt;         /* that it is for, or 0. The engine only keeps this */
	int64_t config;       /* whose job the worker gets, or 0 */
	const void *request;  /* a struct of the kind's request type */
	const char *summary;  /* for `bisect status`: "build 1a2b3c4d5e6f" */
} Attempt;

/* What a worker has. It may block, but must not touch the database. */
typedef struct {
	const char *state;
	const Job *job; /* of the attempt's config, or NULL */
	const void *request;
	Arena *arena; /* for the result */
} Work;

struct WorkKind {
	const char *name;
	/* Both are stored as JSON, and outlive an upgrade: members may be added, not renamed. */
	const RecordType *request, *result;
	/* Starts what is due, at every tick: keep it cheap. NULL if another kind starts it. */
	bool (*plan)(Engine *engine, GError **error);
	/* The rest is NULL for a kind that only plans for others. */
	/* In the worker: gives a result in its arena. SIGTERM asks it to stop (sys/interrupt.h). */
	void *(*work)(const Work *work, GError **error);
	bool (*ingest)(Engine *engine, const Attempt *attempt, const void *result, GError **error);
	/*
	 * The worker gave an error. One that was stopped or killed gives ERROR_INTERRUPTED, and may
	 * have done any part of its work.
	 */
	void (*fail)(Engine *engine, const Attempt *attempt, const GError *why);
	/* It runs what commits hold, whose output is published, so it gets no job's secrets. */
	bool runs_commits;
};

Store *engine_store(Engine *engine);
const char *engine_state(const Engine *engine);

/* What the engine was handed as its context. */
void *engine_context(const Engine *engine);

/* Memory that lasts until the tick ends. */
Arena *engine_arena(Engine *engine);

/* Unix time at the start of the tick. */
double engine_now(const Engine *engine);

/* The job of a config, which lives at least until the tick ends. */
const Job *engine_job(Engine *engine, int64_t config, GError **error);

/* The attempts in flight, those planned in this tick included, ending with NULL. */
const Attempt *const *engine_attempts(const Engine *engine);

/* Start no attempt within such a loop. */
#define EACH_ATTEMPT(each, engine)                                                                 \
	const Attempt *const *each##_at = engine_attempts(engine), *(each);                        \
	((each) = *each##_at);                                                                     \
	each##_at++

bool engine_is_busy(const Engine *engine, const char *resource);

/* `order` is copied; its id and kind are filled in. Its resource must not be busy. */
void engine_start(Engine *engine, const WorkKind *kind, const Attempt *order);

/* Asks for a tick at that time, if the engine still runs then. Ask again at each tick. */
void engine_wake_at(Engine *engine, double when);

/* The same, and an engine that would end for lack of work stays for it. */
void engine_wait_until(Engine *engine, double when);

/* For tables that are keyed by ids. */
#define ID_TO_KEY(id) GSIZE_TO_POINTER((gsize)(id))
#define KEY_TO_ID(key) ((int64_t)GPOINTER_TO_SIZE(key))
