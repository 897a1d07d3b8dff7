/* The service at a glance, for `bisect status` and the dashboard. docs/service.md has the fields.
 */
#pragma once

#include "store/db.h"

/* {"jobs": [...], "hunts": [the unfinished ones], "work": [...], "boards": [...]} */
json_t *store_status(Store *store);

/* One entry of "hunts", whatever its state; or NULL. */
json_t *store_status_of_hunt(Store *store, int64_t hunt);

/* The ids of the running and blocked hunts of the job with that name. */
GArray *store_unfinished_hunts(Store *store, const char *job);
