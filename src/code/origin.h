/* Where in the source the instructions of an annotation came from. */
#pragma once

#include "sys/json.h"

#include <stdint.h>

typedef struct Origins Origins;

/* NULL if the program has no debug information. */
Origins *origins_open(const char *program);
void origins_free(Origins *origins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Origins, origins_free)

/* Adds "file", "line", "source" and "inlined" to a LINE of code/annotate.h, as far as known. */
void origins_describe(Origins *origins, uint64_t address, json_t *line);
