/* PLT entries have no symbols. Each is named after the slot of the GOT that it jumps through. */
#include "elf/candidate.h"

#include <stdlib.h>
#include <string.h>

static const char *const plt_sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};

/* Instructions are little-endian on both architectures, whatever the data is. */
static uint32_t little_endian_word(const uint8_t *bytes)
{
	return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

/* [endbr64] [bnd] jmp *slot(%rip) */
static bool x86_64_slot(const uint8_t *code, size_t size, uint64_t address, uint64_t *slot)
{
	size_t at = size >= 4 && !memcmp(code, "\xf3\x0f\x1e\xfa", 4) ? 4 : 0;

	if (at < size && code[at] == 0xf2)
		at++;
	if (at + 6 > size || code[at] != 0xff || code[at + 1] != 0x25)
		return false;
	*slot = address + at + 6 + (int32_t)little_endian_word(code + at + 2);
	return true;
}

/* [bti c] adrp x16, page; ldr x17, [x16, offset] */
static bool aarch64_slot(const uint8_t *code, size_t size, uint64_t address, uint64_t *slot)
{
	size_t at = size >= 4 && little_endian_word(code) == 0xd503245f ? 4 : 0;

	if (at + 8 > size)
		return false;
	uint32_t adrp = little_endian_word(code + at), load = little_endian_word(code + at + 4);
	if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
		return false;
	uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);

	pages = (pages ^ 0x100000) - 0x100000;
	*slot = ((address + at) & ~UINT64_C(0xfff)) + (pages << 12) + (load >> 10 & 0xfff) * 8;
	return true;
}

static bool entry_slot(const ElfFile *file, const ElfSection *plt, uint64_t offset, uint64_t *slot)
{
	const uint8_t *code = plt->bytes + offset;

	if (file->machine == EM_X86_64)
		return x86_64_slot(code, plt->size - offset, plt->address + offset, slot);
	return file->machine == EM_AARCH64 &&
	       aarch64_slot(code, plt->size - offset, plt->address + offset, slot);
}

static int compare_addresses(const void *left, const void *right)
{
	return COMPARE(((const Candidate *)left)->address, ((const Candidate *)right)->address);
}

static const Candidate *find_address(const Candidates *sorted, uint64_t address)
{
	Candidate key = {.address = address};

	return sorted->count
		       ? bsearch(&key, sorted->items, sorted->count, sizeof key, compare_addresses)
		       : NULL;
}

static const char *slot_name(const ElfFile *file, const ElfRelocation *relocation,
			     const Candidates *functions)
{
	uint32_t indirect = file->machine == EM_AARCH64 ? R_AARCH64_IRELATIVE : R_X86_64_IRELATIVE;

	if (relocation->type != indirect)
		return relocation->symbol;

	const Candidate *resolver = find_address(functions, relocation->addend);
	return resolver ? resolver->name : "";
}

static void read_slots(Candidates *slots, const ElfFile *file, const Candidates *functions)
{
	static const char *const tables[] = {".rela.plt", ".rela.iplt", ".rela.dyn"};
	ElfRelocation relocation;

	for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
		const ElfSection *table = elf_file_section(file, tables[i]);

		for (size_t n = 0; elf_relocation_at(file, table, n, &relocation); n++) {
			const char *name = slot_name(file, &relocation, functions);

			if (*name)
				candidates_add(slots, (Candidate){.name = name,
								  .address = relocation.address});
		}
	}
	candidates_sort(slots, compare_addresses);
}

static void add_entries(Candidates *candidates, const ElfFile *file, const ElfSection *plt,
			const Candidates *slots)
{
	Candidate entry = {.name = plt->name,
			   .address = plt->address,
			   .section_end = plt->address + plt->size,
			   .is_plt_section = true};

	candidates_add(candidates, entry);
	for (uint64_t offset = 0; plt->bytes && offset < plt->size; offset += 8) {
		uint64_t slot;

		if (!entry_slot(file, plt, offset, &slot))
			continue;
		const Candidate *target = find_address(slots, slot);

		entry.name = target ? target->name : plt->name;
		entry.address = plt->address + offset;
		entry.is_typed = entry.is_plt_entry = target != NULL;
		entry.is_plt_section = !target;
		candidates_add(candidates, entry);
	}
}

void candidates_add_plt(Candidates *candidates, const ElfFile *file)
{
	Candidates slots = {0};

	read_slots(&slots, file, candidates);
	for (size_t i = 0; i < sizeof plt_sections / sizeof *plt_sections; i++) {
		const ElfSection *plt = elf_file_section(file, plt_sections[i]);

		if (plt && (plt->flags & SHF_EXECINSTR) && plt->address + plt->size > plt->address)
			add_entries(candidates, file, plt, &slots);
	}
	candidates->out_of_memory |= slots.out_of_memory;
	free(slots.items);
}
