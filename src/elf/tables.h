/* Entries of symbol and relocation tables. */
#pragma once

#include "elf/file.h"

#define ELF_NAME_LIMIT 16384 /* bytes of a symbol's name; the rest is cut off */

typedef struct {
	const char *name;
	uint64_t value, size;
	uint8_t type, binding, visibility; /* STT_*, STB_*, STV_* */
	const ElfSection *section;         /* NULL if it is undefined, absolute or common */
} ElfSymbol;

typedef struct {
	uint64_t address, addend;
	uint32_t type;
	const char *symbol; /* "" if it has none */
} ElfRelocation;

/* The first section of type SHT_SYMTAB or SHT_DYNSYM that has entries, or NULL. */
const ElfSection *elf_symbol_table(const ElfFile *file, uint32_t type);

/* False past the last entry, or if `table` is NULL. */
bool elf_symbol_at(const ElfFile *file, const ElfSection *table, size_t index, ElfSymbol *symbol);

/* False past the last entry, or if `table` is not of type SHT_RELA. */
bool elf_relocation_at(const ElfFile *file, const ElfSection *table, size_t index,
		       ElfRelocation *relocation);

/* The length of a name without its "@VERSION", at most ELF_NAME_LIMIT. */
size_t elf_name_length(const char *name);

/* The length of a name of `length` bytes without clone suffixes such as ".part.0" and ".cold". */
size_t elf_name_stem_length(const char *name, size_t length);
