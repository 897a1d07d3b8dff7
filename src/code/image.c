#include "code/image.h"

#include "code/name.h"

#include <inttypes.h>

#define STRING_MINIMUM 4 /* characters; fewer can be the bytes of an address */
#define STRING_SHOWN 32

/* An entry of any of the image's indexes. */
typedef struct {
	uint64_t address, size;
	const char *name;
	uint64_t value; /* a section's flags, a pointer's target, or whether a marker is $d */
} Span;

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i += 8) {
		uint64_t word = 0;

		memcpy(&word, (const char *)bytes + i, MIN(size - i, 8));
		hash = hash_mix(hash, GUINT64_FROM_LE(word));
	}
	return hash_mix(hash, size);
}

static int compare_spans(const void *left, const void *right)
{
	const Span *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	if (a->size != b->size)
		return a->size < b->size ? -1 : 1;
	return strncmp(a->name, b->name, ELF_NAME_LIMIT);
}

static void add_span(GArray *spans, uint64_t address, uint64_t size, const char *name,
		     uint64_t value)
{
	g_array_append_val(spans, ((Span){address, size, name, value}));
}

/* The last span to start at or before the address, if it reaches that far. */
static const Span *find_span(const GArray *spans, uint64_t address)
{
	size_t low = 0, high = spans->len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (g_array_index(spans, Span, middle).address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	const Span *span = low ? &g_array_index(spans, Span, low - 1) : NULL;
	return span && address - span->address < span->size ? span : NULL;
}

static void index_sections(Image *image)
{
	ElfRelocation relocation;

	for (size_t i = 0; i < image->file->section_count; i++) {
		const ElfSection *section = &image->file->sections[i];

		if (!(section->flags & SHF_ALLOC) || (section->flags & SHF_TLS) || !section->size)
			continue;
		add_span(image->sections, section->address, section->size, section->name,
			 section->flags);
		for (size_t n = 0; elf_relocation_at(image->file, section, n, &relocation); n++)
			add_span(image->pointers, relocation.address, 1, relocation.symbol,
				 relocation.addend);
	}
}

/* Some compilers give no type or size. Linkers' marks, such as _edata, name no variable. */
static bool is_bare_variable(const ElfSymbol *symbol)
{
	return symbol->type == STT_NOTYPE && (symbol->section->flags & SHF_WRITE) &&
	       !strchr("._", symbol->name[0]);
}

static void index_symbols(Image *image)
{
	const ElfSection *table = elf_symbol_table(image->file, SHT_SYMTAB);
	ElfSymbol symbol;

	if (!table)
		table = elf_symbol_table(image->file, SHT_DYNSYM);
	for (size_t i = 1; elf_symbol_at(image->file, table, i, &symbol); i++) {
		if (!symbol.section || !(symbol.section->flags & SHF_ALLOC) ||
		    (symbol.section->flags & SHF_TLS) || !*symbol.name)
			continue;
		bool in_code = symbol.section->flags & SHF_EXECINSTR;

		if (symbol.name[0] == '$') {
			if (in_code)
				add_span(image->markers, symbol.value, UINT64_MAX, symbol.name,
					 symbol.name[1] == 'd');
		} else if (symbol.type == STT_OBJECT && symbol.size && symbol.name[0] != '.') {
			add_span(image->variables, symbol.value, symbol.size, symbol.name, 0);
		} else if (is_bare_variable(&symbol)) {
			add_span(image->variables, symbol.value, 1, symbol.name, 0);
		}
	}
}

/* The symbol that a PLT entry or a veneer leads to. */
static char *stub_destination(const char *name)
{
	if (g_str_has_suffix(name, "@plt"))
		return g_strndup(name, strlen(name) - strlen("@plt"));

	g_autofree char *bare = g_strndup(name, strcspn(name, " "));
	const char *thunk = strstr(bare, "Thunk_");

	if (g_str_has_prefix(bare, "__AArch64") && thunk)
		return g_strdup(thunk + strlen("Thunk_"));
	if (g_str_has_suffix(bare, "_veneer") && strlen(bare) > strlen("___veneer"))
		return g_strndup(bare + 2, strlen(bare) - strlen("___veneer"));
	return g_steal_pointer(&bare);
}

static void name_functions(Image *image)
{
	image->names = g_new(const char *, image->functions->count);
	for (size_t i = 0; i < image->functions->count; i++) {
		const ElfFunction *function = &image->functions->items[i];
		g_autofree char *destination =
			function->is_stub ? stub_destination(function->name) : NULL;
		g_autofree char *name = name_canonical(destination ? destination : function->name);

		image->names[i] = g_string_chunk_insert_const(image->strings, name);
	}
}

Image *image_new(const ElfFile *file)
{
	ElfFunctions *functions = elf_functions_read(file, NULL);

	if (!functions)
		return NULL;

	Image *image = g_new(Image, 1);
	*image = (Image){
		.file = file,
		.functions = functions,
		.hashes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.strings = g_string_chunk_new(1 << 16),
		.sections = g_array_new(false, false, sizeof(Span)),
		.variables = g_array_new(false, false, sizeof(Span)),
		.pointers = g_array_new(false, false, sizeof(Span)),
		.markers = g_array_new(false, false, sizeof(Span)),
	};
	name_functions(image);
	index_sections(image);
	index_symbols(image);
	g_array_sort(image->sections, compare_spans);
	g_array_sort(image->variables, compare_spans);
	g_array_sort(image->pointers, compare_spans);
	g_array_sort(image->markers, compare_spans);
	return image;
}

void image_free(Image *image)
{
	if (!image)
		return;
	elf_functions_free(image->functions);
	g_free(image->names);
	g_hash_table_unref(image->hashes);
	g_string_chunk_free(image->strings);
	g_array_unref(image->sections);
	g_array_unref(image->variables);
	g_array_unref(image->pointers);
	g_array_unref(image->markers);
	g_free(image);
}

const char *image_function_name(const Image *image, const ElfFunction *function)
{
	return image->names[function - image->functions->items];
}

/* The variable or, for a slot of the GOT, the symbol that an address stands for; or NULL. */
static const char *image_data_name(const Image *image, uint64_t address, uint64_t *offset)
{
	const Span *span = find_span(image->variables, address);

	if (!span)
		span = find_span(image->pointers, address);
	if (!span || !*span->name)
		return NULL;
	*offset = address - span->address;
	return span->name;
}

bool image_is_absolute_address(const Image *image, uint64_t number)
{
	const Span *section =
		image->file->type == ET_EXEC ? find_span(image->sections, number) : NULL;

	if (!section || !(section->value & SHF_EXECINSTR))
		return section != NULL;

	const ElfFunction *function = elf_functions_find(image->functions, number);
	return function && function->address == number;
}

bool image_is_data_in_code(const Image *image, uint64_t address)
{
	const Span *marker = find_span(image->markers, address);

	return marker && marker->value;
}

/*
 * Leaves out what unrelated code can change: "count.3" and lambdas are numbered, "init [a.c]" is
 * told apart, and namespaces have versions. `symbol` belongs to the image or its file.
 */
static uint64_t hash_name(const Image *image, const char *symbol)
{
	const uint64_t *known = g_hash_table_lookup(image->hashes, symbol);

	if (known)
		return *known;

	g_autofree char *stem = g_strndup(symbol, elf_name_length(symbol));
	/* Rust's older mangling has dots of its own; a suffix follows its last letter. */
	char *suffix = g_str_has_prefix(stem, "_Z") ? g_strrstr(stem, "E.") : NULL;
	if (suffix)
		suffix[1] = '\0';
	else if (!strstr(stem, ".."))
		stem[strcspn(stem, ".")] = '\0';

	g_autofree char *name = name_unnumbered(stem);
	const char *qualifier = strstr(name, " [");
	size_t length = qualifier ? (size_t)(qualifier - name) : strlen(name);
	uint64_t hash = hash_bytes(0, name, MIN(length, strcspn(name, ".")));

	g_hash_table_insert(image->hashes, (char *)symbol, g_memdup2(&hash, sizeof hash));
	return hash;
}

static uint64_t describe_by_name(const Image *image, uint64_t address)
{
	const ElfFunction *function = elf_functions_find(image->functions, address);
	uint64_t offset;

	if (function)
		return hash_name(image, image_function_name(image, function));

	const char *name = image_data_name(image, address, &offset);
	return name ? hash_mix(hash_name(image, name), offset) : 0;
}

static bool is_got(const Span *section)
{
	return g_str_has_prefix(section->name, ".got");
}

/* An unnamed word that the linker or the loader fills with an address. */
static bool read_pointer(const Image *image, uint64_t address, bool in_got, uint64_t *target)
{
	const Span *pointer = find_span(image->pointers, address);
	const uint8_t *bytes = elf_file_bytes_at(image->file, address, 8);

	if (pointer)
		*target = pointer->value;
	else if (bytes)
		*target = elf_file_number(image->file, bytes, 8);
	else
		return false;
	return pointer || in_got || image_is_absolute_address(image, *target);
}

const ElfFunction *image_got_function(const Image *image, uint64_t address)
{
	const Span *section = find_span(image->sections, address);
	uint64_t target;

	if (!section || !is_got(section) || !read_pointer(image, address, true, &target))
		return NULL;

	const ElfFunction *function = elf_functions_find(image->functions, target);
	return function && function->address == target ? function : NULL;
}

uint64_t image_describe(const Image *image, uint64_t address, unsigned width)
{
	const Span *section = find_span(image->sections, address);
	uint64_t offset, target;

	if (!section || !width || image_data_name(image, address, &offset))
		return describe_by_name(image, address);

	bool in_got = is_got(section);
	if ((section->value & SHF_WRITE) && !in_got)
		return 0;
	if (width == 8 && read_pointer(image, address, in_got, &target))
		return describe_by_name(image, target);

	const uint8_t *constant = elf_file_bytes_at(image->file, address, width);
	return constant && !in_got ? hash_bytes(0, constant, width) : 0;
}

static char *spell_by_name(const Image *image, uint64_t address)
{
	const ElfFunction *function = elf_functions_find(image->functions, address);
	uint64_t offset;

	if (function)
		return g_strdup(image_function_name(image, function));

	const char *symbol = image_data_name(image, address, &offset);
	if (!symbol)
		return NULL;

	g_autofree char *stem = g_strndup(symbol, strcspn(symbol, ".")); /* "count.3" */
	g_autofree char *name = name_canonical(stem);
	return offset ? g_strdup_printf("%s+%" PRIu64, name, offset) : g_steal_pointer(&name);
}

static char *spell_string(const Image *image, const Span *section, uint64_t address)
{
	uint64_t room = MIN(section->size - (address - section->address), STRING_SHOWN);
	const char *text = (const char *)elf_file_bytes_at(image->file, address, room);
	size_t length = 0;

	while (text && length < room && (g_ascii_isprint(text[length]) || text[length] == '\n'))
		length++;
	if (length < STRING_MINIMUM || (length < room && text[length]))
		return NULL;

	g_autofree char *start = g_strndup(text, length);
	g_autofree char *escaped = g_strescape(start, NULL);
	return g_strdup_printf("\"%s\"%s", escaped, length == room ? "..." : "");
}

static char *spell_constant(const Image *image, const Span *section, uint64_t address,
			    unsigned width)
{
	const uint8_t *bytes = elf_file_bytes_at(image->file, address, width);

	if (!bytes)
		return NULL;

	GString *text = g_string_new(section->name);
	g_string_append(text, "=0x");
	for (unsigned i = 0; i < width; i++)
		g_string_append_printf(text, "%02x",
				       bytes[image->file->is_big_endian ? i : width - 1 - i]);
	return g_string_free(text, false);
}

char *image_spell(const Image *image, uint64_t address, unsigned width)
{
	const Span *section = find_span(image->sections, address);
	uint64_t offset, target;
	char *text = NULL;

	if (!width || image_data_name(image, address, &offset))
		text = spell_by_name(image, address);
	if (text || !section)
		return text ? text : g_strdup("?");
	if (width == 8 && read_pointer(image, address, is_got(section), &target))
		text = spell_by_name(image, target);
	else if (!(section->value & SHF_WRITE))
		text = width ? spell_constant(image, section, address, width)
			     : spell_string(image, section, address);
	return text ? text : g_strdup(section->name);
}
