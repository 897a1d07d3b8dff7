/* The files that sampled processes have mapped, each read when a sample first falls in it. */
#pragma once

#include "elf/functions.h"

typedef enum { OBJECT_FILE, OBJECT_VDSO, OBJECT_KERNEL, OBJECT_NAMELESS } ObjectKind;

typedef struct Object {
	ObjectKind kind;
	char *path;
	uint64_t inode; /* 0 if the kernel does not tell */
	bool is_loaded;
	ElfFile *file;           /* NULL if it is gone, replaced or not ELF */
	ElfFunctions *functions; /* likewise */
	/* Kept by the histogram. */
	uint64_t samples, unresolved, without_caller;
	unsigned notices_sent;
	uint32_t number, *function_numbers;
	struct Object *next;
} Object;

enum { OBJECT_BUCKETS = 1024 };

typedef struct {
	Object *buckets[OBJECT_BUCKETS];
} Objects;

#define OBJECT_KERNEL_PATH "[kernel.kallsyms]"
#define OBJECT_UNKNOWN_PATH "[unknown]"

/* Finds or adds one, by the name that the kernel gives a mapping. */
Object *objects_find(Objects *objects, const char *path, uint64_t inode);
void objects_clear(Objects *objects);

/* Reads its functions, once. `pid` has it mapped, perhaps in a container or since deleted. */
void object_load(Object *object, int pid);

/* The function at an offset in its file (for the kernel, at an address), or NULL. */
const ElfFunction *object_function(const Object *object, uint64_t offset);

/* The offset at which that function starts. */
uint64_t object_function_start(const Object *object, const ElfFunction *function);

/* Answers SYMBOLS. */
void objects_serve_symbols(const char *path);
