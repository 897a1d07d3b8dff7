#include "code/elf_parts.h"

typedef struct {
	uint64_t start, end;
} Range;

static bool has_any_prefix(const char *name, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (g_str_has_prefix(name, *prefixes))
			return true;
	return false;
}

/* A section that is not loaded still counts unless it is known here: a program may read it. */
static bool is_stamp(const ElfFile *file, const ElfSection *section)
{
	static const char *const loaded[] = {".note.gnu.build-id", ".note.go.buildid",
					     ".note.package", NULL};
	static const char *const unloaded[] = {".comment",   ".debug", ".zdebug", ".stab",
					       ".gdb_index", ".ctf",   ".BTF",    ".SUNW_",
					       ".gnu_debug", ".gnu.",  ".GCC.",   ".llvm",
					       ".shstrtab",  ".rustc", ".mdebug", NULL};

	if (section->flags & SHF_ALLOC)
		return has_any_prefix(section->name, loaded);
	/* An unlinked object means nothing without its symbols, and may hold code for LTO. */
	if (file->type == ET_REL && (g_str_has_prefix(section->name, ".gnu.lto_") ||
				     g_str_has_prefix(section->name, ".llvm.lto")))
		return false;
	if (section->type == SHT_NOTE || has_any_prefix(section->name, unloaded))
		return true;
	return file->type != ET_REL &&
	       (section->type == SHT_SYMTAB || section->type == SHT_STRTAB ||
		section->type == SHT_SYMTAB_SHNDX || section->type == SHT_RELA ||
		section->type == SHT_REL);
}

static bool section_counts(const ElfFile *file, const ElfSection *section)
{
	const ElfSection *relocated = elf_file_section_at(file, section->info);

	if (file->type == ET_REL && (section->type == SHT_RELA || section->type == SHT_REL) &&
	    relocated)
		return !is_stamp(file, relocated);
	return !is_stamp(file, section);
}

static void add_number(GChecksum *checksum, uint64_t number)
{
	uint64_t little_endian = GUINT64_TO_LE(number);

	g_checksum_update(checksum, (const guchar *)&little_endian, sizeof little_endian);
}

/* A linker script can put the build id into any section. */
static void add_range(GChecksum *checksum, const ElfFile *file, Range range)
{
	if (file->build_id_bytes) {
		uint64_t id = file->build_id_bytes - file->bytes;
		uint64_t id_end = id + strlen(file->build_id) / 2;

		if (id >= range.start && id_end <= range.end) {
			g_checksum_update(checksum, file->bytes + range.start, id - range.start);
			range.start = id_end;
		}
	}
	g_checksum_update(checksum, file->bytes + range.start, range.end - range.start);
}

/* Sections may share a name, so a part that is already there is extended. */
static void finish_part(GTree *parts, const char *name, GChecksum *checksum)
{
	const char *earlier = g_tree_lookup(parts, name);

	if (earlier)
		g_checksum_update(checksum, (const guchar *)earlier, -1);
	g_tree_insert(parts, g_strdup(name), g_strdup(g_checksum_get_string(checksum)));
}

static void describe_headers(const ElfFile *file, GTree *parts)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);

	g_checksum_update(checksum, file->bytes, EI_NIDENT);
	add_number(checksum, file->type);
	add_number(checksum, file->machine);
	add_number(checksum, file->flags);
	add_number(checksum, file->entry);
	for (size_t i = 0; i < file->segment_count; i++) {
		const ElfSegment *segment = &file->segments[i];

		add_number(checksum, segment->type);
		add_number(checksum, segment->flags);
		add_number(checksum, segment->type == PT_LOAD ? segment->offset : 0);
		add_number(checksum, segment->address);
		add_number(checksum, segment->file_size);
		add_number(checksum, segment->memory_size);
		add_number(checksum, segment->alignment);
	}
	finish_part(parts, "the layout in memory", checksum);
}

static void describe_section(const ElfFile *file, const ElfSection *section, GTree *parts)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *name = g_strdup_printf("section %.200s", section->name);

	add_number(checksum, section->type);
	add_number(checksum, section->flags);
	add_number(checksum, section->address);
	add_number(checksum, section->size);
	if (section->bytes)
		add_range(checksum, file,
			  (Range){section->offset, section->offset + section->size});
	finish_part(parts, name, checksum);
}

static void add_known(GArray *known, const ElfFile *file, uint64_t start, uint64_t size)
{
	if (size && start <= file->size && size <= file->size - start)
		g_array_append_val(known, ((Range){start, start + size}));
}

static int compare_ranges(const void *left, const void *right)
{
	const Range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static GArray *known_ranges(const ElfFile *file)
{
	GArray *known = g_array_new(false, false, sizeof(Range));

	add_known(known, file, 0, ELF_SIZE(file, Ehdr));
	add_known(known, file, ELF_FIELD(file, file->bytes, Ehdr, e_phoff),
		  file->segment_count * ELF_SIZE(file, Phdr));
	add_known(known, file, ELF_FIELD(file, file->bytes, Ehdr, e_shoff),
		  file->section_count * ELF_SIZE(file, Shdr));
	for (size_t i = 0; i < file->section_count; i++)
		if (file->sections[i].bytes)
			add_known(known, file, file->sections[i].offset, file->sections[i].size);
	g_array_sort(known, compare_ranges);
	return known;
}

/* Filler between sections, data appended to the file, or all of a file without sections. */
static void describe_other_bytes(const ElfFile *file, GTree *parts)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	g_autoptr(GArray) known = known_ranges(file);
	uint64_t start = 0;

	for (size_t i = 0; i < known->len; i++) {
		Range next = g_array_index(known, Range, i);
		uint64_t end = next.start;

		/* How many zeros align a section depends on the stamps before it. */
		while (end > start && file->bytes[end - 1] == 0)
			end--;
		if (end > start)
			add_range(checksum, file, (Range){start, end});
		start = MAX(start, next.end);
	}
	add_range(checksum, file, (Range){start, file->size});
	finish_part(parts, "the data outside its sections", checksum);
}

void elf_parts_describe(const ElfFile *file, GTree *parts)
{
	describe_headers(file, parts);
	for (size_t i = 1; i < file->section_count; i++)
		if (section_counts(file, &file->sections[i]))
			describe_section(file, &file->sections[i], parts);
	describe_other_bytes(file, parts);
}
