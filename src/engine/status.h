/* All that `bisect status` shows. docs/service.md has the fields. */
#pragma once

#include "store/db.h"

json_t *status_gather(Store *store, const char *state, GError **error);
