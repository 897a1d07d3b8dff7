#include "elf/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define NOTE_HEADER_SIZE 12
#define NOTE_LIMIT 256 /* notes looked at in one segment or section */

uint64_t elf_file_number(const ElfFile *file, const uint8_t *bytes, size_t width)
{
	uint64_t value = 0;

	for (size_t i = 0; i < width; i++)
		value = value << 8 | bytes[file->is_big_endian ? i : width - 1 - i];
	return value;
}

static const uint8_t *file_range(const ElfFile *file, uint64_t offset, uint64_t size)
{
	return offset <= file->size && size <= file->size - offset ? file->bytes + offset : NULL;
}

static uint64_t round_up(uint64_t value, uint64_t alignment)
{
	return (value + alignment - 1) / alignment * alignment;
}

const char *elf_section_string(const ElfSection *table, uint64_t offset)
{
	if (!table || !table->bytes || offset >= table->size || table->bytes[table->size - 1])
		return "";
	return (const char *)table->bytes + offset;
}

static ElfSection parse_section(const ElfFile *file, const uint8_t *header)
{
	ElfSection section = {
		.name = "",
		.type = ELF_FIELD(file, header, Shdr, sh_type),
		.link = ELF_FIELD(file, header, Shdr, sh_link),
		.info = ELF_FIELD(file, header, Shdr, sh_info),
		.flags = ELF_FIELD(file, header, Shdr, sh_flags),
		.address = ELF_FIELD(file, header, Shdr, sh_addr),
		.offset = ELF_FIELD(file, header, Shdr, sh_offset),
		.size = ELF_FIELD(file, header, Shdr, sh_size),
		.alignment = ELF_FIELD(file, header, Shdr, sh_addralign),
	};

	if (section.type != SHT_NOBITS && section.type != SHT_NULL)
		section.bytes = file_range(file, section.offset, section.size);
	return section;
}

static bool read_sections(ElfFile *file)
{
	uint64_t offset = ELF_FIELD(file, file->bytes, Ehdr, e_shoff);
	uint64_t step = ELF_FIELD(file, file->bytes, Ehdr, e_shentsize);
	uint64_t count = ELF_FIELD(file, file->bytes, Ehdr, e_shnum);
	uint64_t names = ELF_FIELD(file, file->bytes, Ehdr, e_shstrndx);
	const uint8_t *table = file_range(file, offset, step);

	if (!offset || !table || step < ELF_SIZE(file, Shdr))
		return true;
	/* Numbers too large for the file header are kept in the first section. */
	if (count == 0)
		count = ELF_FIELD(file, table, Shdr, sh_size);
	if (names == SHN_XINDEX)
		names = ELF_FIELD(file, table, Shdr, sh_link);
	if (count == 0 || count > ELF_SECTION_LIMIT || !file_range(file, offset, count * step))
		return true;

	file->sections = calloc(count, sizeof *file->sections);
	if (!file->sections)
		return false;
	file->section_count = count;
	for (size_t i = 0; i < count; i++)
		file->sections[i] = parse_section(file, table + i * step);
	for (size_t i = 0; i < count; i++)
		file->sections[i].name =
			elf_section_string(elf_file_section_at(file, names),
					   ELF_FIELD(file, table + i * step, Shdr, sh_name));
	return true;
}

static bool read_segments(ElfFile *file)
{
	uint64_t step = ELF_FIELD(file, file->bytes, Ehdr, e_phentsize);
	uint64_t count = ELF_FIELD(file, file->bytes, Ehdr, e_phnum);
	const uint8_t *table =
		file_range(file, ELF_FIELD(file, file->bytes, Ehdr, e_phoff), count * step);

	if (count == 0)
		return true;
	if (!table || step < ELF_SIZE(file, Phdr) || count > ELF_SEGMENT_LIMIT) {
		errno = ENOEXEC;
		return false;
	}
	file->segments = calloc(count, sizeof *file->segments);
	if (!file->segments)
		return false;
	file->segment_count = count;
	for (size_t i = 0; i < count; i++) {
		const uint8_t *header = table + i * step;
		ElfSegment *segment = &file->segments[i];

		segment->type = ELF_FIELD(file, header, Phdr, p_type);
		segment->flags = ELF_FIELD(file, header, Phdr, p_flags);
		segment->offset = ELF_FIELD(file, header, Phdr, p_offset);
		segment->address = ELF_FIELD(file, header, Phdr, p_vaddr);
		segment->file_size = ELF_FIELD(file, header, Phdr, p_filesz);
		segment->memory_size = ELF_FIELD(file, header, Phdr, p_memsz);
		segment->alignment = ELF_FIELD(file, header, Phdr, p_align);
		segment->bytes = file_range(file, segment->offset, segment->file_size);
	}
	return true;
}

static void search_notes(ElfFile *file, const uint8_t *notes, uint64_t size, uint64_t alignment)
{
	uint64_t start = 0;

	if (!notes || file->build_id_bytes)
		return;
	alignment = alignment == 8 ? 8 : 4;
	for (int n = 0; n < NOTE_LIMIT && start + NOTE_HEADER_SIZE <= size; n++) {
		const uint8_t *note = notes + start;
		uint64_t name_size = elf_file_number(file, note, 4);
		uint64_t value_size = elf_file_number(file, note + 4, 4);
		uint64_t value = round_up(start + NOTE_HEADER_SIZE + name_size, alignment);

		if (value + value_size > size)
			return;
		if (elf_file_number(file, note + 8, 4) == NT_GNU_BUILD_ID && name_size == 4 &&
		    !memcmp(note + NOTE_HEADER_SIZE, "GNU", 4) &&
		    value_size <= ELF_BUILD_ID_LIMIT) {
			file->build_id_bytes = notes + value;
			for (size_t i = 0; i < value_size; i++)
				snprintf(file->build_id + 2 * i, 3, "%02x", notes[value + i]);
			return;
		}
		start = round_up(value + value_size, alignment);
	}
}

/* Sections come first: the segments of a debug file may point at other bytes. */
static void read_build_id(ElfFile *file)
{
	for (size_t i = 0; i < file->section_count; i++) {
		const ElfSection *section = &file->sections[i];

		if (section->type == SHT_NOTE)
			search_notes(file, section->bytes, section->size, section->alignment);
	}
	for (size_t i = 0; i < file->segment_count; i++) {
		const ElfSegment *segment = &file->segments[i];

		if (segment->type == PT_NOTE)
			search_notes(file, segment->bytes, segment->file_size, segment->alignment);
	}
}

static bool has_elf_header(const uint8_t *bytes, size_t size)
{
	if (size < sizeof(Elf32_Ehdr) || memcmp(bytes, ELFMAG, SELFMAG))
		return false;
	if (bytes[EI_DATA] != ELFDATA2LSB && bytes[EI_DATA] != ELFDATA2MSB)
		return false;
	return bytes[EI_CLASS] == ELFCLASS32 ||
	       (bytes[EI_CLASS] == ELFCLASS64 && size >= sizeof(Elf64_Ehdr));
}

ElfFile *elf_file_from_memory(const void *bytes, size_t size)
{
	if (!has_elf_header(bytes, size)) {
		errno = ENOEXEC;
		return NULL;
	}
	ElfFile *file = calloc(1, sizeof *file);
	if (!file)
		return NULL;
	file->bytes = bytes;
	file->size = size;
	file->is_64_bit = file->bytes[EI_CLASS] == ELFCLASS64;
	file->is_big_endian = file->bytes[EI_DATA] == ELFDATA2MSB;
	file->type = ELF_FIELD(file, file->bytes, Ehdr, e_type);
	file->machine = ELF_FIELD(file, file->bytes, Ehdr, e_machine);
	file->flags = ELF_FIELD(file, file->bytes, Ehdr, e_flags);
	file->entry = ELF_FIELD(file, file->bytes, Ehdr, e_entry);
	if (!read_segments(file) || !read_sections(file)) {
		int cause = errno;

		elf_file_close(file);
		errno = cause;
		return NULL;
	}
	read_build_id(file);
	return file;
}

ElfFile *elf_file_open(const char *path)
{
	struct stat status;

	/* Recordings name the paths, and merely opening a device or a pipe can have effects. */
	if (stat(path, &status) < 0)
		return NULL;
	if (!S_ISREG(status.st_mode) || status.st_size < (off_t)sizeof(Elf32_Ehdr)) {
		errno = S_ISDIR(status.st_mode) ? EISDIR : ENOEXEC;
		return NULL;
	}
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return NULL;

	void *bytes = fstat(fd, &status) < 0
			      ? MAP_FAILED
			      : mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	ElfFile *file = bytes == MAP_FAILED ? NULL : elf_file_from_memory(bytes, status.st_size);
	int cause = errno;

	close(fd);
	if (file)
		file->is_mapped = true;
	else if (bytes != MAP_FAILED)
		munmap(bytes, status.st_size);
	errno = cause;
	return file;
}

ElfFile *elf_file_open_vdso(void)
{
	const uint8_t *image = (const uint8_t *)getauxval(AT_SYSINFO_EHDR);

	if (!image) {
		errno = ENOENT;
		return NULL;
	}
	/* The kernel maps the whole file, which ends with its section table. */
	ElfFile native = {.is_64_bit = image[EI_CLASS] == ELFCLASS64,
			  .is_big_endian = image[EI_DATA] == ELFDATA2MSB};
	return elf_file_from_memory(image, ELF_FIELD(&native, image, Ehdr, e_shoff) +
						   ELF_FIELD(&native, image, Ehdr, e_shnum) *
							   ELF_SIZE(&native, Shdr));
}

void elf_file_close(ElfFile *file)
{
	if (!file)
		return;
	if (file->is_mapped)
		munmap((void *)file->bytes, file->size);
	free(file->segments);
	free(file->sections);
	free(file);
}

const char *elf_file_architecture(const ElfFile *file)
{
	switch (file->machine) {
	case EM_X86_64:
		return "x86_64";
	case EM_386:
		return "i686";
	case EM_AARCH64:
		return file->is_big_endian ? "aarch64_be" : "aarch64";
	case EM_ARM:
		return "arm";
	case EM_RISCV:
		return file->is_64_bit ? "riscv64" : "riscv32";
	case EM_PPC:
		return "ppc";
	case EM_PPC64:
		return file->is_big_endian ? "ppc64" : "ppc64le";
	case EM_S390:
		return file->is_64_bit ? "s390x" : "s390";
	case EM_MIPS:
		return file->is_64_bit ? "mips64" : "mips";
	default:
		return "unknown";
	}
}

const ElfSection *elf_file_section(const ElfFile *file, const char *name)
{
	for (size_t i = 0; i < file->section_count; i++)
		if (!strcmp(file->sections[i].name, name))
			return &file->sections[i];
	return NULL;
}

const ElfSection *elf_file_section_at(const ElfFile *file, uint64_t index)
{
	return index > 0 && index < file->section_count ? &file->sections[index] : NULL;
}

const char *elf_file_debug_link(const ElfFile *file, uint32_t *crc)
{
	const ElfSection *link = elf_file_section(file, ".gnu_debuglink");

	if (!link || !link->bytes)
		return NULL;
	uint64_t length = strnlen((const char *)link->bytes, link->size);
	uint64_t crc_offset = round_up(length + 1, 4);
	if (length == 0 || crc_offset + 4 > link->size)
		return NULL;
	*crc = elf_file_number(file, link->bytes + crc_offset, 4);
	return (const char *)link->bytes;
}

bool elf_file_offset_to_address(const ElfFile *file, uint64_t offset, uint64_t *address)
{
	bool found = false;

	for (size_t i = 0; i < file->segment_count; i++) {
		const ElfSegment *segment = &file->segments[i];

		if (segment->type != PT_LOAD || offset < segment->offset ||
		    offset - segment->offset >= segment->file_size)
			continue;
		*address = offset - segment->offset + segment->address;
		found = true;
		if (segment->flags & PF_X)
			break;
	}
	return found;
}

bool elf_file_address_to_offset(const ElfFile *file, uint64_t address, uint64_t *offset)
{
	const uint8_t *byte = elf_file_bytes_at(file, address, 1);

	if (byte)
		*offset = byte - file->bytes;
	return byte != NULL;
}

const uint8_t *elf_file_bytes_at(const ElfFile *file, uint64_t address, uint64_t size)
{
	for (size_t i = 0; i < file->segment_count; i++) {
		const ElfSegment *segment = &file->segments[i];

		if (segment->type == PT_LOAD && segment->bytes && address >= segment->address &&
		    size <= segment->file_size &&
		    address - segment->address <= segment->file_size - size)
			return segment->bytes + (address - segment->address);
	}
	return NULL;
}
