/* A linked ELF file, indexed to say what lies at an address in terms that ignore placement. */
#pragma once

#include "code/elf.h"

typedef struct {
	const ElfFile *file;
	ElfFunctions *functions;
	const char **names; /* of each function, canonical; for a stub, of where it leads */
	GHashTable *hashes; /* of names, made when first needed */
	GStringChunk *strings;
	GArray *sections, *variables, *pointers, *markers; /* each sorted by address */
} Image;

/* Borrows the file. NULL if its symbols take too much memory. */
Image *image_new(const ElfFile *file);
void image_free(Image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, image_free)

const char *image_function_name(const Image *image, const ElfFunction *function);

/* The function of this file that a slot of the GOT points to, or NULL. */
const ElfFunction *image_got_function(const Image *image, uint64_t address);

/* Whether a number in an instruction is likely to be an address that the linker filled in. */
bool image_is_absolute_address(const Image *image, uint64_t number);

/* Whether a $d symbol marks this place in the code as data. */
bool image_is_data_in_code(const Image *image, uint64_t address);

/*
 * A hash of what is at an address: the name of a function or variable, or else, where `width`
 * bytes are read from an unnamed constant, their value.
 */
uint64_t image_describe(const Image *image, uint64_t address, unsigned width);

/* The same for people: "table+8", a quoted string, ".rodata=0x3ff00000" or a section. */
char *image_spell(const Image *image, uint64_t address, unsigned width);

/* Fast, and no defence against an adversary. Stored fingerprints depend on every detail. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15;
	hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
	return (hash ^ hash >> 29) + 1;
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size);
