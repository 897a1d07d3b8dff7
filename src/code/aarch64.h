/* The few A64 encodings that can hold an address, and the flow of pages from adrp to its users. */
#pragma once

#include "code/decode.h"

#define A64_NOP 0xd503201f
#define A64_PAGE_SIZE 4096

typedef struct {
	uint64_t address;
	uint32_t bits;
	bool is_data;
	bool has_page; /* its base register holds `page`, so its offset completes an address */
	uint64_t page;
} Word;

/* False if the file does not hold it. */
bool aarch64_read_word(const Image *image, uint64_t address, Word *word);

/* Sets `has_page` and `page` throughout a function, whose words are in order of address. */
void aarch64_trace_pages(Word *words, size_t count);

static inline uint32_t a64_field(uint32_t bits, unsigned low, unsigned width)
{
	return bits >> low & ((1u << width) - 1);
}

static inline uint64_t a64_signed_field(uint32_t bits, unsigned low, unsigned width)
{
	uint64_t sign = UINT64_C(1) << (width - 1);

	return (a64_field(bits, low, width) ^ sign) - sign;
}

static inline unsigned a64_destination(uint32_t bits)
{
	return a64_field(bits, 0, 5);
}

static inline unsigned a64_base(uint32_t bits)
{
	return a64_field(bits, 5, 5);
}

static inline bool a64_is_jump(uint32_t bits) /* b */
{
	return (bits & 0xfc000000) == 0x14000000;
}

static inline bool a64_is_add_offset(uint32_t bits) /* add xd, xn, #imm12 */
{
	return (bits & 0xffc00000) == 0x91000000;
}

static inline bool a64_is_offset_access(uint32_t bits) /* ldr or str, [xn, #imm12] */
{
	return (bits & 0x3b000000) == 0x39000000;
}

/* For a direct branch or call, the bits that hold its distance; else 0. */
static inline uint32_t a64_branch(const Word *word, uint64_t *target)
{
	unsigned low = 5, width;

	if ((word->bits & 0x7c000000) == 0x14000000) { /* b, bl */
		low = 0;
		width = 26;
	} else if ((word->bits & 0xff000000) == 0x54000000 || /* b.cond */
		   (word->bits & 0x7e000000) == 0x34000000) { /* cbz, cbnz */
		width = 19;
	} else if ((word->bits & 0x7e000000) == 0x36000000) { /* tbz, tbnz */
		width = 14;
	} else {
		return 0;
	}
	*target = word->address + 4 * a64_signed_field(word->bits, low, width);
	return ((1u << width) - 1) << low;
}

/* REFERENCE_PAGE for adrp, REFERENCE_ADDRESS for adr, else REFERENCE_NONE. */
static inline ReferenceKind a64_address(const Word *word, uint64_t *target)
{
	if ((word->bits & 0x1f000000) != 0x10000000)
		return REFERENCE_NONE;

	uint64_t distance = a64_signed_field(word->bits, 5, 19) << 2 | a64_field(word->bits, 29, 2);
	if (word->bits >> 31) {
		*target = (word->address & ~UINT64_C(0xfff)) + (distance << 12);
		return REFERENCE_PAGE;
	}
	/* Against Cortex-A53 erratum 843419, GNU ld turns an adrp that ends a page into adr. */
	*target = word->address + distance;
	return (word->address & 0xfff) >= 0xff8 && !(*target & 0xfff) ? REFERENCE_PAGE
								      : REFERENCE_ADDRESS;
}
