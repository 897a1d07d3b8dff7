#include "agent/leaf.h"

#include "elf/frames.h"

bool leaf_give_up(struct perf_event_attr *attributes)
{
	uint64_t asked = attributes->sample_type & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);

	attributes->sample_type &= ~asked;
	attributes->sample_regs_user = attributes->sample_stack_user = 0;
	return asked;
}

#ifdef __aarch64__

enum { LINK_REGISTER = 30 };

void leaf_ask(struct perf_event_attr *attributes)
{
	attributes->sample_type |= PERF_SAMPLE_REGS_USER;
	attributes->sample_regs_user = 1U << LINK_REGISTER;
}

/* The words are the kind of process and the register. */
uint64_t leaf_return_address(const uint64_t *words, size_t count, Location location,
			     uint64_t chained)
{
	(void)location;
	return count >= 2 && words[0] == PERF_SAMPLE_REGS_ABI_64 && words[1] != chained ? words[1]
											: 0;
}

/* After a call of its own the register points into the function itself, or holds any number. */
bool leaf_is_caller(Location location, Location caller)
{
	const ElfFile *file = caller.object->file;
	uint64_t start = caller.offset & ~UINT64_C(3);

	if (!file || start >= file->size || file->size - start < 4)
		return false;
	uint64_t instruction = elf_file_number(file, file->bytes + start, 4);
	bool is_bl = instruction >> 26 == 0x25, is_blr = (instruction & 0xfefff000) == 0xd63f0000;
	return (is_bl || is_blr) && (caller.object != location.object ||
				     object_function(caller.object, caller.offset) !=
					     object_function(location.object, location.offset));
}

#else

/* Enough for the return address, six saved registers and some locals. */
enum { STACK_BYTES = 128 };

void leaf_ask(struct perf_event_attr *attributes)
{
#ifdef __x86_64__
	attributes->sample_type |= PERF_SAMPLE_STACK_USER;
	attributes->sample_stack_user = STACK_BYTES;
#else
	(void)attributes;
#endif
}

/* The words are the room for the stack's top, that top, and how much of it could be read. */
uint64_t leaf_return_address(const uint64_t *words, size_t count, Location location,
			     uint64_t chained)
{
	const ElfFile *file = location.object->file;
	uint64_t address, slot;

	(void)chained;
	if (count != STACK_BYTES / sizeof *words + 2 || !file ||
	    !elf_file_offset_to_address(file, location.offset, &address) ||
	    !elf_frames_return_slot(file, address, &slot) || slot >= STACK_BYTES ||
	    slot + sizeof *words > words[count - 1])
		return 0;
	return words[1 + slot / sizeof *words];
}

bool leaf_is_caller(Location location, Location caller)
{
	(void)location;
	return caller.object->kind == OBJECT_FILE;
}

#endif
