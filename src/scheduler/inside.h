/* The inside of an Engine, for the files of this folder. */
#pragma once

#include "scheduler/engine.h"
#include "scheduler/work.h"

/* All tables are keyed by ids, as pointers. Each is a cache of the database or of processes. */
struct Engine {
	Store *store;
	const char *state;
	const EngineOptions *options;
	GHashTable *roster; /* job -> config */
	double now, wake_at;
	bool stays; /* for something that will be due */
	GPtrArray *attempts;
	GHashTable *jobs;    /* config -> Job */
	GHashTable *hunts;   /* Hunt */
	GHashTable *workers; /* attempt -> Worker */
	GHashTable *turns;   /* job -> when it was last served */
	size_t turn;
};

#define ID_TO_KEY(id) GSIZE_TO_POINTER((gsize)(id))

Engine *engine_new(Store *store, const char *state, const EngineOptions *options);
void engine_free(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_free)

/* Ingests and, with `plan`, starts new work. A tick that fails has changed nothing. */
bool engine_tick(Engine *engine, bool plan, GError **error);

bool engine_is_daemon(const Engine *engine);

/* NULL for a kind that only a later version knows. */
const WorkKind *work_kind_find(const char *name);
