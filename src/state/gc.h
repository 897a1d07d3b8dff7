/* Keeps what builds and runs leave in the state folder within a limit. */
#pragma once

#include "sys/file.h"
#include "sys/record.h"

typedef struct {
	uint64_t limit;            /* bytes */
	const char *const *needed; /* paths that stay */
	double busy_since;         /* what was written or spared from then on stays */
	bool caches;               /* installed prefixes and idle builders' folders go too */
	bool dry_run;              /* nothing is removed */
} GcRequest;
RECORD_DECLARE(GcRequest);

typedef struct {
	const char *name;
	uint64_t removed, removed_bytes, kept_bytes, needed_bytes;
} GcFolder;

typedef struct {
	uint64_t removed, removed_bytes, kept_bytes, needed_bytes; /* of all folders */
	uint64_t limit;
	GcFolder *folders;
	size_t folder_count;
} GcResult;
RECORD_DECLARE(GcResult);

/* Removes the files used longest ago. */
GcResult *gc_collect(const char *state, const GcRequest *request, Arena *arena, GError **error);

/* Marks a payload or a file as just used, so that no gc under way takes it. False if it is gone. */
bool gc_spare(const char *state, const char *path);

/* While this is held, nothing is removed. */
Fd gc_lock(const char *state, GError **error);
