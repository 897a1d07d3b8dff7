/*
 * ELF files of either class and byte order, read with libc alone. The bytes are untrusted: all
 * that is handed out lies within them, and stays valid until the file is closed.
 */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ELF_BUILD_ID_LIMIT 64 /* bytes; a longer id is ignored */
#define ELF_SECTION_LIMIT (1u << 20)
#define ELF_SEGMENT_LIMIT 1024

typedef struct {
	uint32_t type, flags;
	uint64_t offset, address, file_size, memory_size, alignment;
	const uint8_t *bytes; /* file_size of them, or NULL if the file does not hold them all */
} ElfSegment;

typedef struct {
	const char *name; /* "" if it has none */
	uint32_t type, link, info;
	uint64_t flags, address, offset, size, alignment;
	const uint8_t *bytes; /* `size` of them, or NULL if the file does not hold them all */
} ElfSection;

/* Read-only for callers. */
typedef struct {
	const uint8_t *bytes;
	size_t size;
	bool is_64_bit, is_big_endian;
	uint16_t type, machine; /* ET_*, EM_* */
	uint32_t flags;
	uint64_t entry;
	ElfSegment *segments;
	size_t segment_count;
	ElfSection *sections; /* none if their table is missing or cut short */
	size_t section_count;
	char build_id[2 * ELF_BUILD_ID_LIMIT + 1]; /* lower-case hexadecimal, or "" */
	const uint8_t *build_id_bytes;
	bool is_mapped;
} ElfFile;

/* Maps a regular file. On failure sets errno; ENOEXEC means that it is not usable as ELF. */
ElfFile *elf_file_open(const char *path);

/* The same for an image in memory, which is borrowed. */
ElfFile *elf_file_from_memory(const void *bytes, size_t size);

/* This process's own vDSO, or NULL. */
ElfFile *elf_file_open_vdso(void);

/* Accepts NULL. */
void elf_file_close(ElfFile *file);

/* "x86_64", "aarch64" and so on, as uname(1) spells them, or "unknown". */
const char *elf_file_architecture(const ElfFile *file);

/* The first section of that name, or NULL. */
const ElfSection *elf_file_section(const ElfFile *file, const char *name);

/* NULL for index 0 and past the end. */
const ElfSection *elf_file_section_at(const ElfFile *file, uint64_t index);

/* The file name in .gnu_debuglink and that file's CRC-32, or NULL. */
const char *elf_file_debug_link(const ElfFile *file, uint32_t *crc);

/*
 * Between offsets in the file (ip - mapping start + mapping offset) and link-time addresses.
 * False if no loaded segment holds the byte.
 */
bool elf_file_offset_to_address(const ElfFile *file, uint64_t offset, uint64_t *address);
bool elf_file_address_to_offset(const ElfFile *file, uint64_t address, uint64_t *offset);

/* The `size` bytes that are loaded at an address, or NULL if the file does not hold them all. */
const uint8_t *elf_file_bytes_at(const ElfFile *file, uint64_t address, uint64_t size);

/* An unsigned number of `width` bytes (at most 8) in the file's byte order. */
uint64_t elf_file_number(const ElfFile *file, const uint8_t *bytes, size_t width);

/* The size of a structure of <elf.h>, such as Shdr, in this file; and a member of one. */
#define ELF_SIZE(file, type) ((file)->is_64_bit ? sizeof(Elf64_##type) : sizeof(Elf32_##type))
#define ELF_FIELD(file, bytes, type, member)                                                       \
	elf_file_number(file,                                                                      \
			(bytes) + ELF_BY_CLASS(file, offsetof(Elf32_##type, member),               \
					       offsetof(Elf64_##type, member)),                    \
			ELF_BY_CLASS(file, sizeof(((Elf32_##type *)0)->member),                    \
				     sizeof(((Elf64_##type *)0)->member)))
#define ELF_BY_CLASS(file, narrow, wide) ((const size_t[]){narrow, wide}[(file)->is_64_bit])

/* The string at an offset in a string table; "" outside it, or if the table is NULL or damaged. */
const char *elf_section_string(const ElfSection *table, uint64_t offset);
