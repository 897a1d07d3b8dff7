/* The executables and shared libraries of a payload. */
#pragma once

#include "code/elf.h"

typedef struct {
	char *path;
	char *name; /* within the payload, as valid UTF-8 */
	ElfFile *file;
	uint64_t code_size;
} Program;

/* Sorted by name. Links, unlinked objects and separate debug files are left out. */
GPtrArray *programs_open(const char *folder, GError **error);
