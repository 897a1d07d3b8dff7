/* All that `bisect status` shows. docs/service.md has the fields. */
#pragma once

#include "store/db.h"

/* Call it in a transaction, so that its parts agree. */
json_t *status_gather(Store *store, const char *state);
