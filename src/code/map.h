/* What code a payload holds: each function's place, size, fingerprint and callees. */
#pragma once

#include "sys/error.h"

#include <stdint.h>

/* Of code.json. Raise it with any change to fingerprints. */
enum { CODE_MAP_VERSION = 2 };

typedef enum { CODE_UNKNOWN, CODE_IDENTICAL, CODE_MOVED, CODE_CHANGED } CodeChange;

/* A function together with its clones. */
typedef struct {
	const char *name;     /* canonical: see code/name.h */
	uint64_t address;     /* link-time, of its main part */
	uint64_t size;        /* bytes, of all its parts */
	uint64_t fingerprint; /* of its instructions, whatever their placement; 0: unknown */
	uint64_t placement;   /* a hash of the addresses of its instructions */
	const char **callees; /* called or jumped to; sorted, NULL-terminated */
	bool only_jumps;      /* to its one callee, as when a compiler folds two equal functions */
	unsigned version;     /* of the map that gave the fingerprint */
} CodeFunction;

/* Another name for the code of a function, or for one of its parts. */
typedef struct {
	const char *name, *function; /* canonical */
} CodeAlias;

/* An executable or shared library. */
typedef struct {
	const char *path; /* within the payload */
	const char *architecture;
	uint64_t code_size;      /* bytes of executable sections */
	CodeFunction *functions; /* sorted by name; no stubs */
	size_t function_count;
	CodeAlias *aliases;
	size_t alias_count;
} CodeObject;

/* Read-only for callers. */
typedef struct {
	CodeObject *objects; /* sorted by path */
	size_t object_count;
	uint64_t code_size; /* of all objects */
	unsigned version;
	GStringChunk *strings;
} CodeMap;

/* Reads every ELF file under a folder. Only aarch64 and x86-64 code gets fingerprints. */
CodeMap *code_map_from_payload(const char *folder, GError **error);

/* The versioned file code.json. Saving is atomic. */
bool code_map_save(const CodeMap *map, const char *path, GError **error);
CodeMap *code_map_load(const char *path, GError **error);

void code_map_free(CodeMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CodeMap, code_map_free)

/*
 * A function by canonical name, or NULL. `object` is a path within the payload, a file name as
 * profiles give it, or NULL for any. `map` may be NULL.
 */
const CodeFunction *code_map_find(const CodeMap *map, const char *object, const char *name);

/* The largest power of two, up to 4096, that divides the function's address. */
unsigned code_function_alignment(const CodeFunction *function);

/*
 * Either side may be NULL: a function that only one side has is CODE_CHANGED, and one that neither
 * has is CODE_UNKNOWN. CODE_IDENTICAL is a hint and no proof: data can change what code does.
 */
CodeChange code_compare(const CodeFunction *before, const CodeFunction *after);

/* Whether `object`, as code_map_find() takes it, names this path within a payload. */
bool code_object_matches(const char *path, const char *object);
