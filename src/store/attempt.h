/* Work that was handed to a worker and has not come back. */
#pragma once

#include "store/db.h"

typedef struct {
	int64_t id;
	const char *kind;
	const char *resource; /* what it occupies, such as "board/tx1-01" or "outbox/7" */
	int64_t hunt;    /* or 0. It is stopped if that hunt is cancelled or has no use for it */
	int64_t config;  /* whose job the worker gets, or 0 */
	json_t *request; /* an object */
	const char *summary; /* for `bisect status`: "build 1a2b3c4d5e6f" */
	double started_at;
} Attempt;

/* Stores `order`, and gives a copy that has its id. */
Attempt *store_attempt_add(Store *store, const Attempt *order);
void attempt_free(Attempt *attempt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attempt, attempt_free)

/* Oldest first. */
GPtrArray *store_attempts(Store *store);
void store_attempt_remove(Store *store, int64_t id);
