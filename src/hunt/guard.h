/* Keeps an error, an abort or a crash in one hunt from stopping the others. */
#pragma once

#include "hunt/service.h"

/*
 * Between these two, a crash is noted against the hunt, and a daemon starts itself anew. A lasting
 * error of the database, or `error`, undoes what was written, sets the hunt aside, and gives false.
 */
void guard_enter(Engine *engine, int64_t hunt);
bool guard_leave(Engine *engine, int64_t hunt, const GError *error);

/* Sets aside the hunts that an earlier engine crashed in. */
void guard_review_crashes(Engine *engine);

/* Ends a hunt that cannot go on. If nobody waits for it, the maintainers are told. */
void hunt_set_aside(Engine *engine, int64_t id, const char *problem);
