/* Trimming the state folder: by the engine after work, or on request. */
#pragma once

#include "state/gc.h"
#include "store/db.h"

/* Call it in a transaction that writes: no tick is then halfway through reusing a payload. */
GcRequest gc_request(Store *store, Arena *arena, double now);
