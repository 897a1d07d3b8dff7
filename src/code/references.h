/* What a file of a payload says about files outside it. Results are arrays of owned paths. */
#pragma once

#include "code/elf.h"

/*
 * The paths under `root` that a program's loaded strings begin with, its run paths among them. One
 * within a sentence, such as a record of how it was built, is left out.
 */
GPtrArray *references_in_program(const ElfFile *file, const char *root);

/* The paths under `root` that a script holds, comments apart. */
GPtrArray *references_in_script(const char *text, const char *root);

typedef bool ReferenceExists(const char *path, void *data);

/*
 * The interpreter, and the libraries that the dynamic loader would find through the run path of
 * the program at `path`. `has_library_path`: LD_LIBRARY_PATH will be set, and so overrides a
 * DT_RUNPATH. The order is that of ld.so(8).
 */
GPtrArray *references_of_loader(const ElfFile *file, const char *path, bool has_library_path,
				ReferenceExists *exists, void *data);
