/* Trimming the state folder: by the engine after work, or on request. */
#pragma once

#include "store/db.h"

/*
 * A request for sweep_state(). Make it in a transaction that writes, as no tick is then halfway
 * through taking up an old payload.
 */
json_t *sweep_request(Store *store, double now);
