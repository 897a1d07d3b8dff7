/* Files compiled into the program by src/embed.sh. */
#pragma once

#include <stddef.h>

/* A table of these ends with a NULL name. */
typedef struct {
	const char *name; /* without its folder */
	const char *data; /* followed by a NUL */
	size_t size;
} EmbeddedFile;
