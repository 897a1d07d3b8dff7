#include "elf/tables.h"

#include <ctype.h>
#include <string.h>

const ElfSection *elf_symbol_table(const ElfFile *file, uint32_t type)
{
	for (size_t i = 0; i < file->section_count; i++)
		if (file->sections[i].type == type && file->sections[i].bytes &&
		    file->sections[i].size >= ELF_SIZE(file, Sym))
			return &file->sections[i];
	return NULL;
}

static const uint8_t *table_entry(const ElfSection *table, size_t index, size_t size)
{
	if (!table || !table->bytes || index >= table->size / size)
		return NULL;
	return table->bytes + index * size;
}

bool elf_symbol_at(const ElfFile *file, const ElfSection *table, size_t index, ElfSymbol *symbol)
{
	const uint8_t *entry = table_entry(table, index, ELF_SIZE(file, Sym));

	if (!entry)
		return false;
	uint64_t info = ELF_FIELD(file, entry, Sym, st_info);
	uint64_t section = ELF_FIELD(file, entry, Sym, st_shndx);

	*symbol = (ElfSymbol){
		.name = elf_section_string(elf_file_section_at(file, table->link),
					   ELF_FIELD(file, entry, Sym, st_name)),
		.value = ELF_FIELD(file, entry, Sym, st_value),
		.size = ELF_FIELD(file, entry, Sym, st_size),
		.type = ELF64_ST_TYPE(info),
		.binding = ELF64_ST_BIND(info),
		.visibility = ELF64_ST_VISIBILITY(ELF_FIELD(file, entry, Sym, st_other)),
		.section = section < SHN_LORESERVE ? elf_file_section_at(file, section) : NULL,
	};
	return true;
}

bool elf_relocation_at(const ElfFile *file, const ElfSection *table, size_t index,
		       ElfRelocation *relocation)
{
	const uint8_t *entry = table_entry(table, index, ELF_SIZE(file, Rela));
	ElfSymbol symbol;

	if (!entry || table->type != SHT_RELA)
		return false;
	uint64_t info = ELF_FIELD(file, entry, Rela, r_info);
	bool has_symbol =
		elf_symbol_at(file, elf_file_section_at(file, table->link),
			      file->is_64_bit ? ELF64_R_SYM(info) : ELF32_R_SYM(info), &symbol);

	*relocation = (ElfRelocation){
		.address = ELF_FIELD(file, entry, Rela, r_offset),
		.addend = ELF_FIELD(file, entry, Rela, r_addend),
		.type = file->is_64_bit ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info),
		.symbol = has_symbol ? symbol.name : "",
	};
	return true;
}

size_t elf_name_length(const char *name)
{
	size_t length = strnlen(name, ELF_NAME_LIMIT);
	const char *version = memchr(name, '@', length);

	return version && version > name ? (size_t)(version - name) : length;
}

static size_t without_number(const char *name, size_t length)
{
	size_t end = length;

	while (end > 0 && isdigit((unsigned char)name[end - 1]))
		end--;
	return end < length && end > 0 && name[end - 1] == '.' ? end - 1 : length;
}

static size_t without_clone_suffix(const char *name, size_t length)
{
	static const char *const suffixes[] = {
		".part",    ".cold",    ".isra",        ".constprop",  ".lto_priv",
		".llvm",    ".__uniq",  ".clone",       ".localalias", ".__part",
		".argelim", ".argprom", ".specialized",
	};
	size_t end = without_number(name, without_number(name, length));

	for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
		size_t size = strlen(suffixes[i]);

		if (end > size && !memcmp(name + end - size, suffixes[i], size))
			return end - size;
	}
	return length;
}

size_t elf_name_stem_length(const char *name, size_t length)
{
	if (!memchr(name, '.', length))
		return length;
	for (;;) {
		size_t shorter = without_clone_suffix(name, length);

		if (shorter == length)
			return length;
		length = shorter;
	}
}
