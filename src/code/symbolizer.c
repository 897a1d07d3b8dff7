#include "code/symbolizer.h"

#include "code/locate.h"
#include "code/name.h"

typedef enum {
	SYMBOLS_FOUND,
	SYMBOLS_STRIPPED,   /* only exported functions and stubs have names */
	SYMBOLS_MISSING,    /* no readable ELF file */
	SYMBOLS_MISMATCHED, /* only files with another build id, which are never used */
} SymbolStatus;

struct Symbolizer {
	char *root;
	GHashTable *files;
};

struct SymbolFile {
	char *path, *wanted_id;
	SymbolStatus status;
	Located object, debug;
	ElfFunctions *functions;
	char **names; /* of each function, made when first asked for */
};

static void symbol_file_free(void *data)
{
	SymbolFile *file = data;

	for (size_t i = 0; file->functions && i < file->functions->count; i++)
		g_free(file->names[i]);
	g_free(file->names);
	elf_functions_free(file->functions);
	located_clear(&file->object);
	located_clear(&file->debug);
	g_free(file->path);
	g_free(file->wanted_id);
	g_free(file);
}

Symbolizer *symbolizer_new(const char *root)
{
	Symbolizer *symbolizer = g_new(Symbolizer, 1);

	symbolizer->root = g_strdup(root);
	symbolizer->files =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, symbol_file_free);
	return symbolizer;
}

void symbolizer_free(Symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	g_hash_table_unref(symbolizer->files);
	g_free(symbolizer->root);
	g_free(symbolizer);
}

/* Lower case, "" for an id of zeros, and nothing in it that a path could be bent with. */
static char *normal_build_id(const char *id)
{
	if (!id || !id[strspn(id, "0")])
		return g_strdup("");
	return g_strcanon(g_ascii_strdown(id, -1), "0123456789abcdef", '?');
}

static const ElfFile *main_file(const SymbolFile *file)
{
	return file->object.file ? file->object.file : file->debug.file;
}

static void load(SymbolFile *file, const char *root)
{
	bool mismatched = false;

	file->object = locate_object(root, file->path, file->wanted_id, &mismatched);
	file->debug = locate_debug_file(root, file->path, file->wanted_id, &file->object);
	if (main_file(file))
		file->functions = elf_functions_read(main_file(file), file->debug.file);
	if (!file->functions) {
		file->status = mismatched ? SYMBOLS_MISMATCHED : SYMBOLS_MISSING;
		return;
	}
	file->names = g_new0(char *, file->functions->count);
	file->status = file->functions->has_symtab ? SYMBOLS_FOUND : SYMBOLS_STRIPPED;
}

SymbolFile *symbolizer_open(Symbolizer *symbolizer, const char *path, const char *build_id)
{
	g_autofree char *id = normal_build_id(build_id);
	g_autofree char *key = g_strconcat(id, " ", path, NULL);
	SymbolFile *file = g_hash_table_lookup(symbolizer->files, key);

	if (file)
		return file;
	file = g_new0(SymbolFile, 1);
	file->path = g_strdup(path);
	file->wanted_id = g_steal_pointer(&id);
	load(file, symbolizer->root);
	g_hash_table_insert(symbolizer->files, g_steal_pointer(&key), file);
	return file;
}

char *symbol_file_advice(const SymbolFile *file)
{
	switch (file->status) {
	case SYMBOLS_STRIPPED:
		return g_strdup_printf(
			"%s is stripped; install its debug package, or put its debug "
			"file or an unstripped copy in a symbol root",
			file->path);
	case SYMBOLS_MISSING:
		return g_strdup_printf("%s was not found; put a copy of it in a symbol root",
				       file->path);
	case SYMBOLS_MISMATCHED:
		return g_strdup_printf("%s is not the build that was sampled; put the file with "
				       "build id %s in a symbol root",
				       file->path, file->wanted_id);
	default:
		return NULL;
	}
}

/*
 * A debug file keeps the addresses of its object's segments, but not their offsets. Linkers put
 * each segment at the first free offset that agrees with its address, which gives them back.
 */
static bool address_from_debug_file(const ElfFile *debug, uint64_t offset, uint64_t *address)
{
	uint64_t start = 0;

	for (size_t i = 0; i < debug->segment_count; i++) {
		const ElfSegment *segment = &debug->segments[i];

		if (segment->type != PT_LOAD)
			continue;
		if (segment->flags & PF_W)
			break; /* its size in memory says nothing of its size in the file */
		start += (segment->address - start) % MAX(segment->alignment, 1);
		if (offset - start < segment->memory_size) {
			*address = offset - start + segment->address;
			return true;
		}
		start += segment->memory_size;
	}
	return false;
}

static bool find_address(const SymbolFile *file, uint64_t offset, uint64_t *address)
{
	if (!file->functions)
		return false;
	if (file->object.file && elf_file_offset_to_address(file->object.file, offset, address))
		return true;

	/* What was found in the object's place may itself be a debug file. */
	const ElfSection *text = elf_file_section(main_file(file), ".text");
	return text && !text->bytes && address_from_debug_file(main_file(file), offset, address);
}

const char *symbol_file_function(SymbolFile *file, uint64_t offset)
{
	uint64_t address;

	if (!find_address(file, offset, &address))
		return NULL;

	const ElfFunction *function = elf_functions_find(file->functions, address);
	if (!function)
		return NULL;

	char **name = &file->names[function - file->functions->items];
	if (!*name)
		*name = name_canonical(function->name);
	return *name;
}
