#include "elf/functions.h"

#include "elf/candidate.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Symbols may share the bytes of their names, so a small file could ask for any amount. */
#define NAME_BYTES_LIMIT ((size_t)512 << 20)
#define QUALIFIER_SIZE (2 * NAME_MAX + 32)

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* Where the assembler named no source, the linker names the object, often a temporary file. */
static const char *lasting_source_name(const char *path)
{
	if (strnlen(path, PATH_MAX) == PATH_MAX)
		return NULL;

	const char *slash = strrchr(path, '/');
	const char *name = slash ? slash + 1 : path;
	const char *extension = strrchr(name, '.');

	if (!extension || !strcmp(extension, ".o") || strlen(name) > NAME_MAX ||
	    strpbrk(name, "[] "))
		return NULL;
	return name;
}

static bool is_code_symbol(const ElfSymbol *symbol)
{
	if (!symbol->section || !(symbol->section->flags & SHF_EXECINSTR) || !*symbol->name)
		return false;
	if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC)
		return true;
	/* $x and $d mark code and data; .L starts an assembler's own label. */
	return symbol->type == STT_NOTYPE && symbol->name[0] != '$' &&
	       !starts_with(symbol->name, ".L");
}

/* Its hash tells it apart already, and the unit in which it lands changes from build to build. */
static bool is_rust_symbol(const char *name)
{
	size_t length = elf_name_stem_length(name, elf_name_length(name));
	size_t hash = strlen("17h0123456789abcdefE");

	return starts_with(name, "_R") || (starts_with(name, "_ZN") && length > hash &&
					   starts_with(name + length - hash, "17h"));
}

static void add_symbol(Candidates *candidates, const ElfFile *file, const ElfSymbol *symbol,
		       unsigned unit, const char *source)
{
	/* The sections of an unlinked object all start at 0. */
	bool unlinked = file->type == ET_REL;
	uint64_t start = unlinked ? symbol->section->offset : symbol->section->address;
	uint64_t end = start + symbol->section->size;
	uint64_t address = symbol->value + (unlinked ? start : 0);
	bool is_static = symbol->binding == STB_LOCAL && symbol->visibility == STV_DEFAULT &&
			 unit && !is_rust_symbol(symbol->name);

	if (file->machine == EM_ARM)
		address &= ~UINT64_C(1); /* marks Thumb code */
	if (address < start || address >= end)
		return;
	candidates_add(candidates,
		       (Candidate){
			       .name = symbol->name,
			       .address = address,
			       .size = symbol->size < end - address ? symbol->size : end - address,
			       .section_end = end,
			       .binding = symbol->binding,
			       .is_typed = symbol->type != STT_NOTYPE,
			       .unit = is_static ? unit : 0,
			       .source = is_static ? source : NULL,
		       });
}

static void add_table(Candidates *candidates, const ElfFile *file, const ElfSection *table)
{
	unsigned unit = 0, unit_count = 0;
	const char *source = NULL;
	ElfSymbol symbol;

	for (size_t i = 1; elf_symbol_at(file, table, i, &symbol); i++) {
		if (symbol.type == STT_FILE) {
			/* After a file without a name come the globals that GNU ld made local. */
			unit = *symbol.name ? ++unit_count : 0;
			source = lasting_source_name(symbol.name);
		} else if (is_code_symbol(&symbol)) {
			add_symbol(candidates, file, &symbol, unit, source);
		}
	}
}

static size_t leading_underscores(const Candidate *candidate)
{
	size_t count = 0;

	while (count < candidate->length && candidate->name[count] == '_')
		count++;
	return count;
}

/* Of aliases, the one that a programmer would have written comes first. */
static int compare_places(const void *left, const void *right)
{
	const Candidate *a = left, *b = right;
	int order = COMPARE(a->address, b->address);

	if (!order)
		order = COMPARE(b->is_typed, a->is_typed);
	if (!order)
		order = COMPARE(a->binding == STB_LOCAL, b->binding == STB_LOCAL);
	if (!order)
		order = COMPARE(leading_underscores(a), leading_underscores(b));
	if (!order)
		order = COMPARE(a->binding == STB_WEAK, b->binding == STB_WEAK);
	if (!order)
		order = COMPARE(a->length, b->length);
	if (!order)
		order = memcmp(a->name, b->name, a->length);
	return order ? order : COMPARE(a->unit, b->unit);
}

/* Drops the labels inside functions of known size. All names of an address get its largest size. */
static void drop_labels(Candidates *candidates)
{
	size_t kept = 0;

	candidates_sort(candidates, compare_places);
	for (size_t first = 0, end; first < candidates->count; first = end) {
		const Candidate *last = kept ? &candidates->items[kept - 1] : NULL;
		uint64_t address = candidates->items[first].address, size = 0;

		for (end = first;
		     end < candidates->count && candidates->items[end].address == address; end++)
			size = candidates->items[end].size > size ? candidates->items[end].size
								  : size;
		if (last && address - last->address < last->size &&
		    address + size <= last->address + last->size)
			continue;
		for (size_t i = first; i < end; i++) {
			/* A bare label at the start of a function is no name for it. */
			if (i > first && !candidates->items[i].is_typed)
				break;
			candidates->items[kept] = candidates->items[i];
			candidates->items[kept++].size = size;
		}
	}
	candidates->count = kept;
}

/* Keeps the first name of each address. .dynsym repeats .symtab, which makes no alias. */
static void take_aliases(Candidates *candidates, Candidates *aliases)
{
	size_t kept = 0;
	Candidate previous = {0};

	candidates_sort(candidates, compare_places);
	for (size_t i = 0; i < candidates->count; i++) {
		Candidate next = candidates->items[i];

		if (i == 0 || next.address != previous.address)
			candidates->items[kept++] = next;
		else if (next.length != previous.length || next.unit != previous.unit ||
			 memcmp(next.name, previous.name, next.length))
			candidates_add(aliases, next);
		previous = next;
	}
	candidates->count = kept;
}

static void settle_sizes(Candidates *candidates)
{
	for (size_t i = 0; i < candidates->count; i++) {
		Candidate *candidate = &candidates->items[i];
		uint64_t end = candidate->section_end;

		if (i + 1 < candidates->count && candidate[1].address < end)
			end = candidate[1].address;
		candidate->is_sized = candidate->size != 0;
		if (candidate->size == 0 || candidate->size > end - candidate->address)
			candidate->size = end - candidate->address;
	}
}

static size_t write_qualifier(const Candidate *candidate, char text[QUALIFIER_SIZE])
{
	if (candidate->is_plt_entry)
		return snprintf(text, QUALIFIER_SIZE, "@plt");
	if (candidate->shows_neighbor)
		return snprintf(text, QUALIFIER_SIZE, " [%s near %.*s]", candidate->source,
				(int)candidate->neighbor_length, candidate->neighbor);
	if (candidate->shows_source && candidate->ordinal)
		return snprintf(text, QUALIFIER_SIZE, " [%s#%u]", candidate->source,
				candidate->ordinal);
	if (candidate->shows_source)
		return snprintf(text, QUALIFIER_SIZE, " [%s]", candidate->source);
	if (candidate->ordinal)
		return snprintf(text, QUALIFIER_SIZE, " [%u]", candidate->ordinal);
	text[0] = '\0';
	return 0;
}

/* GNU ld's and lld's names for far jumps and for detours around Cortex-A53 errata. */
static bool is_veneer(const Candidate *candidate)
{
	const char *name = candidate->name;

	if (starts_with(name, "__") && candidate->length > strlen("___veneer") &&
	    starts_with(name + candidate->length - strlen("_veneer"), "_veneer"))
		return true;
	return starts_with(name, "e843419@") || starts_with(name, "__erratum_835769_veneer_") ||
	       starts_with(name, "__CortexA53843419_") ||
	       starts_with(name, "__AArch64ADRPThunk_") ||
	       starts_with(name, "__AArch64AbsLongThunk_");
}

/* The table, its items and their names are one allocation. The first `count` are no aliases. */
static ElfFunctions *make_table(const Candidates *candidates, size_t count)
{
	char qualifier[QUALIFIER_SIZE];
	size_t name_bytes = 0;

	for (size_t i = 0; i < candidates->count && name_bytes <= NAME_BYTES_LIMIT; i++)
		name_bytes += candidates->items[i].length +
			      write_qualifier(&candidates->items[i], qualifier) + 1;
	if (candidates->out_of_memory || name_bytes > NAME_BYTES_LIMIT)
		return NULL;

	struct {
		ElfFunctions table;
		ElfFunction items[];
	} *block = malloc(sizeof *block + candidates->count * sizeof(ElfFunction) + name_bytes);
	if (!block)
		return NULL;
	block->table = (ElfFunctions){.items = block->items,
				      .count = count,
				      .aliases = block->items + count,
				      .alias_count = candidates->count - count};

	char *name = (char *)(block->items + candidates->count);
	for (size_t i = 0; i < candidates->count; i++) {
		const Candidate *candidate = &candidates->items[i];
		size_t qualifier_length = write_qualifier(candidate, qualifier);

		block->items[i] = (ElfFunction){
			.name = name,
			.address = candidate->address,
			.size = candidate->size,
			.is_sized = candidate->is_sized,
			.is_stub = candidate->is_plt_entry || candidate->is_plt_section ||
				   is_veneer(candidate),
		};
		name = mempcpy(name, candidate->name, candidate->length);
		name = mempcpy(name, qualifier, qualifier_length + 1);
	}
	return &block->table;
}

static bool is_from_clang(const ElfFile *file)
{
	const ElfSection *comment = elf_file_section(file, ".comment");

	return comment && comment->bytes &&
	       memmem(comment->bytes, comment->size, "clang", strlen("clang"));
}

ElfFunctions *elf_functions_read(const ElfFile *file, const ElfFile *debug)
{
	const ElfSection *own_symtab = elf_symbol_table(file, SHT_SYMTAB);
	const ElfSection *debug_symtab = debug ? elf_symbol_table(debug, SHT_SYMTAB) : NULL;
	Candidates candidates = {0}, aliases = {0};

	if (debug_symtab)
		add_table(&candidates, debug, debug_symtab);
	else
		add_table(&candidates, file, own_symtab);
	add_table(&candidates, file, elf_symbol_table(file, SHT_DYNSYM));
	drop_labels(&candidates);
	/* With the aliases, so that folding a function does not rename its namesakes. */
	candidates_tell_apart(&candidates, is_from_clang(file));
	take_aliases(&candidates, &aliases);
	candidates_add_plt(&candidates, file);
	drop_labels(&candidates);
	take_aliases(&candidates, &aliases);
	settle_sizes(&candidates);

	size_t count = candidates.count;
	for (size_t i = 0; i < aliases.count; i++)
		if (!aliases.items[i].is_plt_entry && !aliases.items[i].is_plt_section)
			candidates_add(&candidates, aliases.items[i]);
	candidates.out_of_memory |= aliases.out_of_memory;
	free(aliases.items);

	ElfFunctions *functions = make_table(&candidates, count);
	if (functions)
		functions->has_symtab = own_symtab || debug_symtab;
	free(candidates.items);
	return functions;
}

void elf_functions_free(ElfFunctions *functions)
{
	free(functions);
}

static int compare_address_to_function(const void *key, const void *item)
{
	uint64_t address = *(const uint64_t *)key;
	const ElfFunction *function = item;

	return address < function->address ? -1 : address - function->address >= function->size;
}

const ElfFunction *elf_functions_find(const ElfFunctions *functions, uint64_t address)
{
	return bsearch(&address, functions->items, functions->count, sizeof *functions->items,
		       compare_address_to_function);
}

const ElfFunction *elf_functions_find_offset(const ElfFunctions *functions, const ElfFile *file,
					     uint64_t offset)
{
	uint64_t address;

	if (!elf_file_offset_to_address(file, offset, &address))
		return NULL;
	return elf_functions_find(functions, address);
}
