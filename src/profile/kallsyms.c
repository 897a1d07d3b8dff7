#include "profile/kallsyms.h"

#include "profile/lines.h"
#include "sys/file.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>

/* The list gives no sizes; an address this far past a symbol is in something else. */
enum { FUNCTION_SIZE_LIMIT = 1 << 20 };

typedef struct {
	uint64_t address;
	const char *name; /* NULL for data, which only ends the function before it */
} Symbol;

struct Kallsyms {
	GArray *symbols;
	GStringChunk *names;
	uint64_t text;
};

static int compare_symbols(const void *first, const void *second)
{
	const Symbol *a = first, *b = second;
	return (a->address > b->address) - (a->address < b->address);
}

/* "ffffffff81000000 T _text", perhaps followed by a tab and a module. */
static void add_symbol(Kallsyms *kallsyms, char *line)
{
	Symbol symbol = {0};

	if (!scan_hexadecimal(&line, &symbol.address) || symbol.address == 0 || strlen(line) < 4)
		return;
	char *name = line + 3;
	name[strcspn(name, "\t")] = '\0';
	if (g_str_equal(name, "_text") || (kallsyms->text == 0 && g_str_equal(name, "_stext")))
		kallsyms->text = symbol.address;
	if (strchr("tTwW", line[1]) && name[0] != '$')
		symbol.name = g_string_chunk_insert(kallsyms->names, name);
	if (name[0] != '$')
		g_array_append_val(kallsyms->symbols, symbol);
}

Kallsyms *kallsyms_read(const char *path)
{
	g_auto(Fd) file = open(path, O_RDONLY | O_CLOEXEC);

	if (file < 0)
		return NULL;
	g_autoptr(Input) input = input_from_descriptor(file);
	g_auto(Lines) lines = lines_from(input);
	g_autoptr(Kallsyms) kallsyms = g_new0(Kallsyms, 1);

	kallsyms->symbols = g_array_new(FALSE, FALSE, sizeof(Symbol));
	kallsyms->names = g_string_chunk_new(65536);
	lines.verbatim = true;
	for (char *line; (line = lines_next(&lines));)
		add_symbol(kallsyms, line);
	g_array_sort(kallsyms->symbols, compare_symbols);
	return kallsyms->symbols->len > 0 ? g_steal_pointer(&kallsyms) : NULL;
}

void kallsyms_free(Kallsyms *symbols)
{
	if (!symbols)
		return;
	g_array_unref(symbols->symbols);
	g_string_chunk_free(symbols->names);
	g_free(symbols);
}

uint64_t kallsyms_text(const Kallsyms *symbols)
{
	return symbols->text;
}

const char *kallsyms_find(const Kallsyms *symbols, uint64_t address)
{
	const Symbol *items = (const Symbol *)symbols->symbols->data;
	size_t low = 0, high = symbols->symbols->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == 0 || address - items[low - 1].address > FUNCTION_SIZE_LIMIT)
		return NULL;
	return items[low - 1].name;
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
