/* Where an object and its debug file are kept. `root` is as for symbolizer_new(). */
#pragma once

#include "code/elf.h"

#include <stdbool.h>

typedef struct {
	ElfFile *file;  /* NULL if none was found */
	char *path;     /* NULL for an image in memory */
	GBytes *memory; /* that holds such an image */
} Located;

void located_clear(Located *located);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Located, located_clear)

/* `build_id` may be "". Sets *mismatched if a file was passed over for its build id. */
Located locate_object(const char *root, const char *path, const char *build_id, bool *mismatched);

/* For the object that was recorded as `path`, whether or not it was found itself. */
Located locate_debug_file(const char *root, const char *path, const char *build_id,
			  const Located *object);
