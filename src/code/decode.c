#include "code/decode.h"

GArray *decode_function(const Image *image, Parts parts)
{
	g_autoptr(GArray) instructions = g_array_new(false, false, sizeof(Instruction));
	bool decoded = false;

	if (image->file->machine == EM_X86_64)
		decoded = decode_x86_64(image, parts, instructions);
	else if (image->file->machine == EM_AARCH64)
		decoded = decode_aarch64(image, parts, instructions);
	return decoded ? g_steal_pointer(&instructions) : NULL;
}

size_t instructions_find(const GArray *instructions, uint64_t address)
{
	size_t low = 0, high = instructions->len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (g_array_index(instructions, Instruction, middle).address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

uint64_t part_size(const ElfFunction *part, const GArray *instructions)
{
	if (part->is_sized || !instructions)
		return part->size;

	size_t end = instructions_find(instructions, part->address + part->size);
	if (end == instructions_find(instructions, part->address))
		return 0;

	const Instruction *last = &g_array_index(instructions, Instruction, end - 1);
	return last->address + last->size - part->address;
}
