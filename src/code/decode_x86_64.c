#include "code/decode.h"

#include <Zydis/Zydis.h>

#define INT3 0xcc
#define LONG_PADDING 64 /* bytes */

typedef struct {
	ZydisDecoder decoder;
	ZydisDecoderContext context;
	ZydisDecodedInstruction instruction;
} Decoded;

static unsigned access_width(const Decoded *decoded)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	unsigned count = decoded->instruction.operand_count_visible;

	if (!count ||
	    ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoded->decoder, &decoded->context,
						   &decoded->instruction, operands, count)))
		return 0;
	for (unsigned i = 0; i < count; i++) {
		const ZydisDecodedOperand *operand = &operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    operand->mem.type == ZYDIS_MEMOP_TYPE_MEM &&
		    operand->mem.index == ZYDIS_REGISTER_NONE &&
		    (operand->mem.base == ZYDIS_REGISTER_NONE ||
		     operand->mem.base == ZYDIS_REGISTER_RIP))
			return operand->size / 8;
	}
	return 0;
}

/* Masks and factors can look like addresses, but addresses are not used so. */
static bool may_take_address(ZydisMnemonic mnemonic)
{
	return mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_PUSH ||
	       mnemonic == ZYDIS_MNEMONIC_CMP || mnemonic == ZYDIS_MNEMONIC_ADD ||
	       mnemonic == ZYDIS_MNEMONIC_SUB;
}

static bool displacement_target(const Image *image, const ZydisDecodedInstruction *instruction,
				uint64_t next, uint64_t *target)
{
	bool from_rip = (instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM) &&
			instruction->raw.modrm.mod == 0 && instruction->raw.modrm.rm == 5;

	if (instruction->raw.disp.size < 32)
		return false;
	*target = instruction->raw.disp.value + (from_rip ? next : 0);
	return from_rip || image_is_absolute_address(image, *target);
}

/* By name, because the numbers of mnemonics change with the version of Zydis. */
static uint64_t branch_operation(ZydisMnemonic mnemonic)
{
	const char *name = ZydisMnemonicGetString(mnemonic);

	return hash_bytes(0, name, strlen(name));
}

static Instruction reduce(const Image *image, const Decoded *decoded, const uint8_t *code,
			  uint64_t address)
{
	const ZydisDecodedInstruction *instruction = &decoded->instruction;
	const struct ZydisDecodedInstructionRawImm_ *immediate = &instruction->raw.imm[0];
	Instruction result = {.address = address, .size = instruction->length};
	uint64_t next = address + instruction->length;
	uint8_t masked[ZYDIS_MAX_INSTRUCTION_LENGTH];

	/* Distance decides between the short and the long form, and both mean the same. */
	if (immediate->is_relative) {
		result.operation = branch_operation(instruction->mnemonic);
		result.reference = REFERENCE_BRANCH;
		result.target = next + immediate->value.s;
		return result;
	}
	memcpy(masked, code, instruction->length);
	if (displacement_target(image, instruction, next, &result.target)) {
		memset(masked + instruction->raw.disp.offset, 0, instruction->raw.disp.size / 8);
		result.reference = REFERENCE_ADDRESS;
		result.width = access_width(decoded);
	}
	if (immediate->size >= 32 && may_take_address(instruction->mnemonic) &&
	    image_is_absolute_address(image, immediate->value.u)) {
		memset(masked + immediate->offset, 0, immediate->size / 8);
		if (result.reference) {
			result.operation = image_describe(image, immediate->value.u, 0);
		} else {
			result.reference = REFERENCE_ADDRESS;
			result.target = immediate->value.u;
		}
	}
	result.operation = hash_bytes(result.operation, masked, instruction->length);
	return result;
}

/* What linkers put between functions, which a symbol without a size takes in. */
static uint64_t filler_length(const uint8_t *code, uint64_t size)
{
	uint64_t length = 0;

	while (length < size && (code[length] == 0 || code[length] == INT3))
		length++;
	return length > 1 || length == size ? length : 0;
}

/* Assemblers start a long run of nops, which ends at `end`, with a jump over it. */
static void drop_jump_over_padding(GArray *instructions, uint64_t end)
{
	if (!instructions->len)
		return;

	const Instruction *last = &g_array_index(instructions, Instruction, instructions->len - 1);
	if (last->operation == branch_operation(ZYDIS_MNEMONIC_JMP) && last->target == end &&
	    end - last->address > LONG_PADDING)
		g_array_set_size(instructions, instructions->len - 1);
}

static bool decode_part(const Image *image, const ElfFunction *part, Decoded *decoded,
			GArray *instructions)
{
	const uint8_t *code = elf_file_bytes_at(image->file, part->address, part->size);

	if (!code)
		return false;
	for (uint64_t at = 0, length; at < part->size; at += length) {
		length = part->is_sized ? 0 : filler_length(code + at, part->size - at);
		if (length)
			continue;
		if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoded->decoder, &decoded->context,
							      code + at, part->size - at,
							      &decoded->instruction)))
			return false;
		length = decoded->instruction.length;
		if (decoded->instruction.mnemonic == ZYDIS_MNEMONIC_NOP) {
			drop_jump_over_padding(instructions, part->address + at + length);
		} else {
			Instruction instruction =
				reduce(image, decoded, code + at, part->address + at);

			g_array_append_val(instructions, instruction);
		}
	}
	return true;
}

bool decode_x86_64(const Image *image, Parts parts, GArray *instructions)
{
	Decoded decoded;

	ZydisDecoderInit(&decoded.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	for (size_t i = 0; i < parts.count; i++)
		if (!decode_part(image, parts.items[i], &decoded, instructions))
			return false;
	return true;
}
