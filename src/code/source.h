/* Source lines and inlined frames, from DWARF. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
	char *function; /* demangled, or NULL */
	char *file;     /* or NULL */
	unsigned line;  /* or 0 */
} SourceFrame;

typedef struct SourceIndex SourceIndex;

/* NULL if the file has no debug information. */
SourceIndex *source_index_open(const char *path);
void source_index_free(SourceIndex *index);

/*
 * The SourceFrames at a link-time address: the innermost inlined function first, the function that
 * holds them all last. Empty if `index` is NULL or does not know. The array owns the strings.
 */
GArray *source_index_frames(SourceIndex *index, uint64_t address);
