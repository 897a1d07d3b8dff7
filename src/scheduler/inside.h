/* The inside of an Engine, for the files of this folder. */
#pragma once

#include "scheduler/engine.h"
#include "store/attempt.h"

/* Its tables are keyed by ids. Each is a cache of the database or of processes. */
struct Engine {
	Store *store;
	const char *state;
	const EngineSetup *setup;
	double now, wake_at;
	bool stays;            /* for something that will be due */
	Arena *arena;          /* of the tick, with its attempts */
	GArray *attempts;      /* pointers, ending with NULL */
	GHashTable *jobs;      /* config -> Job */
	GHashTable *jobs_used; /* the configs that the tick has asked for */
	GHashTable *workers;   /* attempt -> Worker */
};

/* Adds to `attempts`. The row's resource and summary must be in the arena. */
void engine_add_attempt(Engine *engine, const AttemptRow *row);
