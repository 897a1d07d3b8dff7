/* The formats are those of the Linux Standard Base ("Exception Frames") and of DWARF, 6.4.2. */
#include "elf/frames.h"

#include <string.h>

enum { STACK_POINTER = 7, ADDRESS_SIZE = 8, SAVED_RULES = 8, LONGEST_ENTRY = 1 << 16 };
enum { INDEX_HEADER_SIZE = 12, INDEX_ROW_SIZE = 8, RELATIVE_32_BITS = 0x1b };

typedef struct {
	const uint8_t *at, *end;
	bool failed;
} Cursor;

/* Where the caller's stack pointer is: a register plus an offset. */
typedef struct {
	uint64_t base, offset;
} Rule;

typedef struct {
	uint64_t address, step;
	Rule rule, saved[SAVED_RULES];
	size_t saved_count;
} Row;

static void skip(Cursor *cursor, uint64_t size)
{
	cursor->failed |= size > (uint64_t)(cursor->end - cursor->at);
	cursor->at = cursor->failed ? cursor->end : cursor->at + size;
}

static uint64_t take(Cursor *cursor, size_t width)
{
	const uint8_t *bytes = cursor->at;
	uint64_t value = 0;

	skip(cursor, width);
	while (!cursor->failed && width-- > 0)
		value = value << 8 | bytes[width];
	return value;
}

static uint64_t take_offset(Cursor *cursor)
{
	return (uint64_t)(int64_t)(int32_t)take(cursor, 4);
}

static uint64_t take_leb128(Cursor *cursor)
{
	uint64_t value = 0, byte = 0x80;

	for (unsigned shift = 0; byte & 0x80 && shift < 64; shift += 7) {
		byte = take(cursor, 1);
		value |= (byte & 0x7f) << shift;
	}
	return value;
}

static Cursor cursor_at(const ElfFile *file, uint64_t address, uint64_t size)
{
	const uint8_t *bytes = elf_file_bytes_at(file, address, size);

	return bytes ? (Cursor){bytes, bytes + size} : (Cursor){file->bytes, file->bytes, true};
}

/* What follows the length of a common or a function's entry. */
static Cursor entry_at(const ElfFile *file, uint64_t address)
{
	Cursor head = cursor_at(file, address, 4);
	uint64_t size = take(&head, 4);

	return cursor_at(file, address + 4, size <= LONGEST_ENTRY ? size : 0);
}

/* From .eh_frame_hdr, the last function that starts no later than `address`. */
static bool find_entry(const ElfFile *file, uint64_t address, uint64_t *entry)
{
	static const uint8_t usual_encodings[] = {1, RELATIVE_32_BITS, 0x03, 0x3b};
	const ElfSegment *index = NULL;

	for (size_t i = 0; i < file->segment_count; i++)
		if (file->segments[i].type == PT_GNU_EH_FRAME)
			index = &file->segments[i];
	if (!index || !index->bytes || index->file_size < INDEX_HEADER_SIZE ||
	    memcmp(index->bytes, usual_encodings, sizeof usual_encodings) != 0)
		return false;

	uint64_t low = 0, high = elf_file_number(file, index->bytes + 8, 4);
	if (high > (index->file_size - INDEX_HEADER_SIZE) / INDEX_ROW_SIZE)
		return false;
	while (low < high) {
		uint64_t middle = (low + high) / 2;
		const uint8_t *bytes = index->bytes + INDEX_HEADER_SIZE + middle * INDEX_ROW_SIZE;
		Cursor row = {bytes, bytes + INDEX_ROW_SIZE};

		if (index->address + take_offset(&row) > address) {
			high = middle;
			continue;
		}
		*entry = index->address + take_offset(&row);
		low = middle + 1;
	}
	return low > 0;
}

/* Leaves the cursor at the instructions that all its functions start with. */
static bool read_common_entry(Cursor *common, Row *row)
{
	bool is_known = take(common, 4) == 0 && take(common, 1) == 1 && take(common, 1) == 'z';
	uint64_t last_letter = 0;

	for (uint64_t letter; (letter = take(common, 1));)
		last_letter = letter;
	row->step = take_leb128(common);
	take_leb128(common); /* the unit of offsets to saved registers */
	skip(common, 1);     /* the return address's column */
	skip(common, take_leb128(common));
	/* The data of R, which compilers put last, says how addresses are written. */
	return is_known && !common->failed && last_letter == 'R' &&
	       common->at[-1] == RELATIVE_32_BITS;
}

/* The operands of instructions about other registers: n is a number, b a block. */
static bool skip_operands(Cursor *code, uint8_t operation)
{
	static const char *const operands[] = {
		[0x00] = "",   [0x05] = "nn", [0x06] = "n",  [0x07] = "n",
		[0x08] = "n",  [0x09] = "nn", [0x10] = "nb", [0x11] = "nn",
		[0x14] = "nn", [0x15] = "nn", [0x16] = "nb", [0x2e] = "n",
	};
	const char *kind =
		operation < sizeof operands / sizeof *operands ? operands[operation] : NULL;

	for (; kind && *kind; kind++) {
		uint64_t number = take_leb128(code);

		skip(code, *kind == 'b' ? number : 0);
	}
	return kind;
}

static bool follow_instruction(Cursor *code, Row *row)
{
	uint8_t operation = take(code, 1);

	switch (operation & 0xc0 ? operation & 0xc0 : operation) {
	case 0x40: /* advance_loc */
		row->address += (operation & 0x3f) * row->step;
		return true;
	case 0x80: /* offset */
		take_leb128(code);
		return true;
	case 0xc0: /* restore */
		return true;
	case 0x02: /* advance_loc1, 2 and 4 */
	case 0x03:
	case 0x04:
		row->address += take(code, 1U << (operation - 2)) * row->step;
		return true;
	case 0x0a: /* remember_state */
		if (row->saved_count == SAVED_RULES)
			return false;
		row->saved[row->saved_count++] = row->rule;
		return true;
	case 0x0b: /* restore_state */
		if (row->saved_count == 0)
			return false;
		row->rule = row->saved[--row->saved_count];
		return true;
	case 0x0c: /* def_cfa */
		row->rule.base = take_leb128(code);
		row->rule.offset = take_leb128(code);
		return true;
	case 0x0d: /* def_cfa_register */
		row->rule.base = take_leb128(code);
		return true;
	case 0x0e: /* def_cfa_offset */
		row->rule.offset = take_leb128(code);
		return true;
	default:
		return skip_operands(code, operation);
	}
}

static bool follow_until(Cursor *code, Row *row, uint64_t address)
{
	while (code->at < code->end && row->address <= address)
		if (!follow_instruction(code, row))
			return false;
	return !code->failed;
}

bool elf_frames_return_slot(const ElfFile *file, uint64_t address, uint64_t *slot)
{
	uint64_t entry = 0;

	if (file->machine != EM_X86_64 || !find_entry(file, address, &entry))
		return false;

	Cursor own = entry_at(file, entry);
	Cursor common = entry_at(file, entry + 4 - take(&own, 4));
	Row row = {.address = entry + 8 + take_offset(&own)};
	uint64_t size = take(&own, 4);

	skip(&own, take_leb128(&own));
	if (address - row.address >= size || !read_common_entry(&common, &row) ||
	    !follow_until(&common, &row, address) || !follow_until(&own, &row, address))
		return false;
	*slot = row.rule.offset - ADDRESS_SIZE;
	return row.rule.base == STACK_POINTER && row.rule.offset >= ADDRESS_SIZE;
}
