/* The functions of an ELF file, by address. */
#pragma once

#include "elf/file.h"

typedef struct {
	/*
	 * As in the symbol table (mangled, with any clone suffix), but without a version. Static
	 * functions that share a name are told apart by their source file, as "init [list.c]";
	 * where files share a name too, by a global function beside them, as "init [list.c near
	 * sort]"; and else by link order, as "init [list.c#2]" or "init [2]". A stub is
	 * "memcpy@plt", or bears its section's name.
	 */
	const char *name;
	uint64_t address, size;
	bool is_stub;  /* made by the linker: a PLT entry or a veneer */
	bool is_sized; /* false: it reaches to the next symbol, padding included */
} ElfFunction;

/* Sorted by address, never empty in size and never overlapping. Read-only for callers. */
typedef struct {
	ElfFunction *items;
	size_t count;
	ElfFunction *aliases; /* the other names of those addresses, without sizes */
	size_t alias_count;
	bool has_symtab; /* false: stripped, so only exported functions and stubs are named */
} ElfFunctions;

/*
 * Merges .dynsym with the .symtab of the separate `debug` file (which may be NULL) or of `file`. Of
 * aliases, the most public name stands; a symbol without a size reaches to the next one. The
 * result owns its names, so it outlives both files. NULL only if memory runs out.
 */
ElfFunctions *elf_functions_read(const ElfFile *file, const ElfFile *debug);

/* Accepts NULL. */
void elf_functions_free(ElfFunctions *functions);

/* The function that holds a link-time address, or NULL. Its index is `result - items`. */
const ElfFunction *elf_functions_find(const ElfFunctions *functions, uint64_t address);

/* The same for an offset in `file`. */
const ElfFunction *elf_functions_find_offset(const ElfFunctions *functions, const ElfFile *file,
					     uint64_t offset);
