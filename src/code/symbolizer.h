/* Names sampled offsets on the host, with the help of separate debug files. */
#pragma once

#include "sys/error.h"

#include <stdint.h>

typedef struct Symbolizer Symbolizer;
typedef struct SymbolFile SymbolFile;

/*
 * `root`, which may be NULL, is a folder of foreign binaries and debug files. It is searched
 * first: by an object's whole path, by its file name, and by build id in .build-id/ and
 * usr/lib/debug/. This machine's own files come next; with a root, only if a build id proves them.
 */
Symbolizer *symbolizer_new(const char *root);
void symbolizer_free(Symbolizer *symbolizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbolizer, symbolizer_free)

/*
 * The symbols of an object, or of "[vdso]", found once and owned by the symbolizer. Never NULL.
 * `build_id` is hexadecimal (zeros that pad it are fine), or NULL or "" if it is not known. Debug
 * files are found by build id, by debug link and in MiniDebugInfo.
 */
SymbolFile *symbolizer_open(Symbolizer *symbolizer, const char *path, const char *build_id);

/* What is wrong and how to mend it, for a warning; NULL if nothing is. Free with g_free(). */
char *symbol_file_advice(const SymbolFile *file);

/*
 * The canonical name of the function at an offset in the object (ip - mapping start + mapping
 * offset), or NULL. Owned by the symbolizer; all offsets of one symbol give the same pointer.
 */
const char *symbol_file_function(SymbolFile *file, uint64_t offset);
