/* The processes behind attempts, whether this engine started them or an earlier one did. */
#pragma once

#include "scheduler/inside.h"

GHashTable *workers_new(void);

/* A failure to start shows as the attempt's error at the next tick. */
void worker_start(Engine *engine, const Attempt *attempt);

/* If it has not, the engine is sure to tick once it has. */
bool worker_has_ended(Engine *engine, const Attempt *attempt);

/* The result, in the tick's arena, or the error of a worker that has ended. */
const void *worker_collect(Engine *engine, const Attempt *attempt, GError **error);

/* Asks it to stop, and when called again too much later, kills it. */
void worker_stop(Engine *engine, const Attempt *attempt);

bool worker_is_ours(const Engine *engine, const Attempt *attempt);

/* Removes the files of an attempt that is no longer in the database. */
void worker_forget(Engine *engine, int64_t attempt);

/* The same for all that an earlier engine left. */
void workers_remove_strays(Engine *engine);
