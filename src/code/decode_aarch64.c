#include "code/aarch64.h"

#define LLD_FILLER 0xd4d4d4d4
#define ADR 0x10000000
#define ADRP 0x90000000
#define OFFSET_BITS 0x003ffc00
#define LITERAL_BITS 0x00ffffe0

bool aarch64_read_word(const Image *image, uint64_t address, Word *word)
{
	const uint8_t *bytes = elf_file_bytes_at(image->file, address, 4);

	if (!bytes)
		return false;
	*word = (Word){.address = address};
	memcpy(&word->bits, bytes, 4);
	word->bits = GUINT32_FROM_LE(word->bits);
	return true;
}

/* Against Cortex-A53 errata, linkers move an instruction to a veneer that jumps straight back. */
static void undo_detour(const Image *image, Word *word)
{
	uint64_t target, back;
	Word moved, jump;

	if (!a64_is_jump(word->bits) || !a64_branch(word, &target) ||
	    !aarch64_read_word(image, target, &moved) ||
	    !aarch64_read_word(image, target + 4, &jump) || !a64_is_jump(jump.bits) ||
	    !a64_branch(&jump, &back) || back != word->address + 4)
		return;

	const ElfFunction *owner = elf_functions_find(image->functions, target);
	if (!owner || owner->is_stub)
		word->bits = moved.bits;
}

static bool read_words(const Image *image, Parts parts, GArray *words)
{
	for (size_t i = 0; i < parts.count; i++) {
		const ElfFunction *part = parts.items[i];

		for (uint64_t at = 0; at + 4 <= part->size; at += 4) {
			Word word;

			if (!aarch64_read_word(image, part->address + at, &word))
				return false;
			word.is_data = image_is_data_in_code(image, word.address);
			if (!word.is_data)
				undo_detour(image, &word);
			g_array_append_val(words, word);
		}
	}
	return true;
}

static bool is_padding(const Word *word)
{
	return word->bits == A64_NOP || word->bits == 0 || word->bits == LLD_FILLER;
}

/* lld turns "adrp x0; add x0, x0" into "nop; adr x0" when in reach, so the pair counts as adr. */
static bool starts_adr_pair(const Word *word, const Word *next)
{
	uint64_t page;

	return !word->is_data && a64_address(word, &page) == REFERENCE_PAGE &&
	       a64_is_add_offset(next->bits) &&
	       a64_base(next->bits) == a64_destination(word->bits) &&
	       a64_destination(next->bits) == a64_destination(word->bits);
}

static void complete_address(const Word *word, Instruction *instruction)
{
	uint32_t bits = word->bits;
	uint64_t offset = a64_field(bits, 10, 12);

	instruction->reference = REFERENCE_ADDRESS;
	instruction->operation = bits & ~OFFSET_BITS;
	if (a64_is_offset_access(bits)) {
		bool is_quad = (bits & 0x04800000) == 0x04800000;

		instruction->width = is_quad ? 16 : 1 << a64_field(bits, 30, 2);
		offset *= instruction->width;
	} else if (a64_base(bits) == a64_destination(bits)) {
		instruction->operation = ADR | a64_destination(bits);
	}
	instruction->target = word->page + offset;
}

static unsigned literal_width(uint32_t bits)
{
	unsigned size = a64_field(bits, 30, 2);
	bool is_vector = a64_field(bits, 26, 1);

	if (size == 3)
		return 0; /* prfm */
	return is_vector ? 4 << size : 4 << (size & 1);
}

static Instruction reduce(const Image *image, const Word *word)
{
	Instruction result = {.address = word->address, .operation = word->bits, .size = 4};

	if (word->is_data) {
		result.operation = image_describe(image, word->address & ~UINT64_C(7), 8);
		return result;
	}
	uint32_t distance_bits = a64_branch(word, &result.target);
	ReferenceKind address_kind = a64_address(word, &result.target);

	if (distance_bits) {
		result.reference = REFERENCE_BRANCH;
		result.operation &= ~distance_bits;
	} else if (address_kind) {
		result.reference = address_kind;
		result.operation =
			(address_kind == REFERENCE_PAGE ? ADRP : ADR) | a64_destination(word->bits);
	} else if ((word->bits & 0x3b000000) == 0x18000000) { /* ldr of a literal */
		result.reference = REFERENCE_ADDRESS;
		result.operation &= ~LITERAL_BITS;
		result.target = word->address + 4 * a64_signed_field(word->bits, 5, 19);
		result.width = literal_width(word->bits);
	} else if (word->has_page) {
		complete_address(word, &result);
	}
	return result;
}

bool decode_aarch64(const Image *image, Parts parts, GArray *instructions)
{
	g_autoptr(GArray) array = g_array_new(false, false, sizeof(Word));

	if (!read_words(image, parts, array))
		return false;

	Word *words = (void *)array->data;
	aarch64_trace_pages(words, array->len);
	for (size_t i = 0; i < array->len; i++) {
		if (is_padding(&words[i]) ||
		    (i + 1 < array->len && starts_adr_pair(&words[i], &words[i + 1])))
			continue;

		Instruction instruction = reduce(image, &words[i]);
		g_array_append_val(instructions, instruction);
	}
	return true;
}
