/* Work that was handed to a worker and has not come back. scheduler/work.h explains the members. */
#pragma once

#include "store/db.h"

typedef struct {
	int64_t id, hunt, config;
	const char *kind, *resource, *summary;
	const json_t *request;
	double started_at;
} AttemptRow;

int64_t store_attempt_add(Store *store, const AttemptRow *attempt);

/* Oldest first. */
const AttemptRow *store_attempts(Store *store, Arena *arena, size_t *count);
void store_attempt_remove(Store *store, int64_t id);
