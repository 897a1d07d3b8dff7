/* Private to this folder: symbols on their way to becoming functions. */
#pragma once

#include "elf/tables.h"

typedef struct {
	const char *name; /* borrowed from the file; ends at `length` */
	size_t length, stem_length;
	uint64_t address, size, section_end;
	uint8_t binding;
	bool is_typed, is_sized;
	bool is_plt_entry;   /* `name` is what it jumps to */
	bool is_plt_section; /* `name` is the section's */
	unsigned unit;      /* counts source files in link order; 0 unless the function is static */
	const char *source; /* that file's name, or NULL if it may differ from build to build */

	/* What tells it from its namesakes. */
	const char *neighbor; /* a global function that its file seems to define, or NULL */
	size_t neighbor_length;
	bool shows_source, shows_neighbor;
	unsigned ordinal; /* 0: none */
} Candidate;

typedef struct {
	Candidate *items;
	size_t count, capacity;
	bool out_of_memory;
} Candidates;

void candidates_add(Candidates *candidates, Candidate candidate);
void candidates_sort(Candidates *candidates, int (*compare)(const void *, const void *));

/* Adds the entries of the PLT. The candidates so far must be sorted by address. */
void candidates_add_plt(Candidates *candidates, const ElfFile *file);

/*
 * Sets what tells namesakes apart. Takes the candidates by address, and leaves them in no order.
 * GCC emits a static function before its callers, and Clang after: `callers_come_first`.
 */
void candidates_tell_apart(Candidates *candidates, bool callers_come_first);

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
