/* Has a build give up the files that hold a function, preprocessed, with their commands. */
#pragma once

#include "passes/compiler.h"

typedef struct {
	Compiler compiler; /* without a folder; its assembly is what the build got */
	const char *file;  /* the base name of the source */
	bool is_spec;      /* compiled as SPEC's tools do */
	const char *order; /* sorts the units of two builds alike */
} Unit;

typedef struct {
	Unit *units;
	size_t count;
	bool saw_compiler; /* at all */
} Capture;

/*
 * Makes `folder`, and gives the flags for GCC or Clang that fill it. Sources named in `files`,
 * which ends in NULL, are kept even if they lack the function.
 */
const char *capture_prepare(const char *folder, const char *function, const char *const *files,
			    Arena *arena, GError **error);

/* After the build. Some of the units may lack the function. */
bool capture_read(const char *folder, Capture *capture, Arena *arena, GError **error);
