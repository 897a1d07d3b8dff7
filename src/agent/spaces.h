/* What each sampled process has mapped where. */
#pragma once

#include "agent/objects.h"

typedef struct {
	uint64_t start, end, file_offset;
	Object *object;
} Mapping;

enum { SPACE_BUCKETS = 1024 };

typedef struct {
	struct Space *buckets[SPACE_BUCKETS];
} Spaces;

/* A new mapping hides whatever it covers, so an exec needs no notice of its own. */
void spaces_map(Spaces *spaces, int pid, Mapping mapping);

void spaces_fork(Spaces *spaces, int parent, int child);

/* Adds the code that a running process has mapped. */
void spaces_read_process(Spaces *spaces, Objects *objects, int pid);

const Mapping *spaces_find(const Spaces *spaces, int pid, uint64_t address);

/* Forgets the processes that were already gone at the call before. */
void spaces_sweep(Spaces *spaces);

void spaces_clear(Spaces *spaces);
