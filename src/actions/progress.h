/* Shows a waiting user how a hunt gets on: one line on a terminal, a line a step elsewhere. */
#pragma once

#include "store/db.h"

typedef struct {
	Store *store;
	const int64_t *hunts;  /* ends with 0 */
	GHashTable *announced; /* summaries */
} Progress;

void progress_init(Progress *progress, Store *store, const int64_t *hunts);
void progress_clear(Progress *progress);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Progress, progress_clear)

/* Takes a Progress. */
void progress_show(void *data);
