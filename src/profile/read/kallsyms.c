#include "profile/read/kallsyms.h"

#include "profile/read/lines.h"
#include "sys/file.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>

enum {
	/* The list gives no sizes; an address this far past a symbol is in something else. */
	FUNCTION_SIZE_LIMIT = 1 << 20,
	TABLE_VERSION = 1,
	/* Where a kept list has _text, since the true place is the kernel's secret. */
	KEPT_TEXT = 1 << 20,
};

typedef struct {
	uint64_t address;
	uint64_t name; /* among the names; 0 for data, which only ends the function before it */
} Symbol;

/* One block, in memory as in the cache. Names follow the symbols; the first is empty. */
typedef struct {
	uint64_t version, text, count;
	Symbol symbols[];
} Table;

struct Kallsyms {
	GBytes *bytes;
	const Table *table;
	const char *names;
	size_t names_size;
};

typedef struct {
	GArray *symbols;
	GString *names;
	uint64_t text;
	bool to_keep;
} Builder;

static int compare_symbols(const void *first, const void *second)
{
	const Symbol *a = first, *b = second;
	return (a->address > b->address) - (a->address < b->address);
}

/* "ffffffff81000000 T _text", perhaps followed by a tab and a module. */
static void add_symbol(Builder *builder, char *line)
{
	Symbol symbol = {0};

	if (!scan_hexadecimal(&line, &symbol.address) || symbol.address == 0 || strlen(line) < 4)
		return;
	char *name = line + 3, *module = strchrnul(name, '\t');
	if (name[0] == '$' || (builder->to_keep && *module))
		return;
	*module = '\0';
	if (g_str_equal(name, "_text") || (builder->text == 0 && g_str_equal(name, "_stext")))
		builder->text = symbol.address;
	if (strchr("tTwW", line[1])) {
		symbol.name = builder->names->len;
		g_string_append_len(builder->names, name, module + 1 - name);
	}
	if (!builder->to_keep || builder->text != 0)
		g_array_append_val(builder->symbols, symbol);
}

/* Takes the bytes, which may be NULL. */
static Kallsyms *from_table(GBytes *bytes)
{
	g_autoptr(GBytes) owned = bytes;
	size_t size = 0;
	const Table *table = bytes ? g_bytes_get_data(bytes, &size) : NULL;

	if (size <= sizeof *table || table->version != TABLE_VERSION || table->count == 0 ||
	    table->count > (size - sizeof *table - 1) / sizeof(Symbol))
		return NULL;
	const char *names = (const char *)(table->symbols + table->count);
	const char *end = (const char *)table + size;
	if (end[-1] != '\0')
		return NULL;
	Kallsyms kallsyms = {g_steal_pointer(&owned), table, names, end - names};
	return g_memdup2(&kallsyms, sizeof kallsyms);
}

static Kallsyms *read_list(const char *path, bool to_keep)
{
	g_auto(Fd) file = open(path, O_RDONLY | O_CLOEXEC);

	if (file < 0)
		return NULL;
	g_autoptr(Input) input = input_from_descriptor(file);
	g_auto(Lines) lines = lines_from(input);
	g_autoptr(GArray) symbols = g_array_new(FALSE, FALSE, sizeof(Symbol));
	g_autoptr(GString) names = g_string_new_len("", 1);
	Builder builder = {symbols, names, 0, to_keep};

	for (char *line; (line = lines_next(&lines));)
		add_symbol(&builder, line);
	for (unsigned i = 0; to_keep && i < symbols->len; i++)
		g_array_index(symbols, Symbol, i).address += KEPT_TEXT - builder.text;
	g_array_sort(symbols, compare_symbols);

	Table table = {TABLE_VERSION, to_keep ? KEPT_TEXT : builder.text, symbols->len};
	g_string_prepend_len(names, symbols->data, (gssize)(symbols->len * sizeof(Symbol)));
	g_string_prepend_len(names, (const char *)&table, sizeof table);
	return from_table(g_string_free_to_bytes(g_steal_pointer(&names)));
}

Kallsyms *kallsyms_read(const char *path)
{
	return read_list(path, false);
}

Kallsyms *kallsyms_read_running(void)
{
	g_autofree char *id = kallsyms_running_build_id();
	g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "bisect", NULL);
	g_autofree char *path = id ? g_strdup_printf("%s/kernel-%s", folder, id) : NULL;
	g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, FALSE, NULL) : NULL;
	Kallsyms *kallsyms = from_table(file ? g_mapped_file_get_bytes(file) : NULL);

	if (kallsyms)
		return kallsyms;
	kallsyms = read_list(KALLSYMS_PATH, true);
	/* Without a cache, the next time is only slower. */
	if (kallsyms && path && g_mkdir_with_parents(folder, 0700) == 0)
		file_write_atomic(path, kallsyms->table, g_bytes_get_size(kallsyms->bytes), NULL);
	return kallsyms;
}

void kallsyms_free(Kallsyms *symbols)
{
	if (!symbols)
		return;
	g_bytes_unref(symbols->bytes);
	g_free(symbols);
}

uint64_t kallsyms_text(const Kallsyms *symbols)
{
	return symbols->table->text;
}

const char *kallsyms_find(const Kallsyms *symbols, uint64_t address)
{
	const Symbol *items = symbols->table->symbols;
	size_t low = 0, high = symbols->table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == 0 || address - items[low - 1].address > FUNCTION_SIZE_LIMIT)
		return NULL;
	uint64_t name = items[low - 1].name;
	return name > 0 && name < symbols->names_size ? symbols->names + name : NULL;
}

char *kallsyms_running_build_id(void)
{
	g_autofree char *notes = NULL;
	size_t size = 0;
	Elf32_Nhdr note;

	g_file_get_contents("/sys/kernel/notes", &notes, &size, NULL);
	for (size_t at = 0; at + sizeof note <= size;) {
		memcpy(&note, notes + at, sizeof note);
		size_t name = at + sizeof note, content = name + ((note.n_namesz + 3UL) & ~3UL);

		at = content + ((note.n_descsz + 3UL) & ~3UL);
		if (at > size || note.n_type != NT_GNU_BUILD_ID || strcmp(notes + name, "GNU") != 0)
			continue;
		GString *text = g_string_new(NULL);
		for (size_t i = 0; i < note.n_descsz; i++)
			g_string_append_printf(text, "%02x", (uint8_t)notes[content + i]);
		return g_string_free(text, FALSE);
	}
	return NULL;
}
