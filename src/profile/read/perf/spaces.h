/* What each process of a perf.data file, and its kernel, had mapped where. */
#pragma once

#include "profile/profile.h"

#define KERNEL_PID UINT32_MAX

enum { PERF_MAPPING_LIMIT = 8 << 20 };

typedef struct {
	uint64_t start, end, offset;
	const ProfileFunction *function; /* the object's unnamed one, unless the file names it */
} PerfMapping;

typedef struct {
	GArray *mappings; /* by address, without overlaps */
	uint64_t version; /* no other space, and no earlier state of this one, has the same */
} PerfSpace;

typedef struct {
	GHashTable *by_pid; /* a child shares its parent's space until one of them changes it */
	uint64_t version;   /* of the last change */
	size_t mappings;    /* in all spaces */
} PerfSpaces;

PerfSpaces perf_spaces_new(void);
void perf_spaces_clear(PerfSpaces *spaces);

/* A new mapping hides whatever it covers. */
void perf_spaces_map(PerfSpaces *spaces, uint32_t pid, PerfMapping mapping);
void perf_spaces_fork(PerfSpaces *spaces, uint32_t parent, uint32_t child);
void perf_spaces_forget(PerfSpaces *spaces, uint32_t pid);

/* Both give NULL if there is none. `space` may be NULL. */
const PerfSpace *perf_spaces_get(const PerfSpaces *spaces, uint32_t pid);
const PerfMapping *perf_space_find(const PerfSpace *space, uint64_t address);
