/* Machine code reduced to what placement cannot change, and the addresses that it refers to. */
#pragma once

#include "code/image.h"

typedef enum {
	REFERENCE_NONE,
	REFERENCE_BRANCH,  /* a jump or a call */
	REFERENCE_PAGE,    /* the page of an address, which a later instruction completes */
	REFERENCE_ADDRESS, /* an address that is taken, read or written */
} ReferenceKind;

typedef struct {
	uint64_t address;
	uint64_t operation; /* a hash of all but the reference */
	uint64_t target;
	ReferenceKind reference;
	uint8_t size;
	uint8_t width; /* bytes accessed at exactly `target`, or 0 */
} Instruction;

/* A function and its clones, in order of address. */
typedef struct {
	const ElfFunction **items;
	size_t count;
} Parts;

/* The Instructions of all parts in order of address, without padding; NULL if one is unreadable. */
GArray *decode_function(const Image *image, Parts parts);

/* The index of the first instruction at or after an address. */
size_t instructions_find(const GArray *instructions, uint64_t address);

/* Without the padding that a symbol without a size takes in. `instructions` may be NULL. */
uint64_t part_size(const ElfFunction *part, const GArray *instructions);

bool decode_x86_64(const Image *image, Parts parts, GArray *instructions);
bool decode_aarch64(const Image *image, Parts parts, GArray *instructions);
