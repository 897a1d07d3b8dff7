/* The symbols that Android's simpleperf appends to its perf.data, in an old and a new encoding. */
#include "profile/read/perf/reader.h"

enum { FILE_KIND_ELF = 2 };

typedef struct {
	uint64_t address, size;
	Cursor name; /* without a NUL */
} Symbol;

typedef struct {
	GArray *symbols;
	/* One place in an ELF file's code, both ways. Other kinds of file list plain offsets. */
	uint64_t kind, address, offset;
} File;

static File *file_new(void)
{
	File file = {.symbols = g_array_new(FALSE, FALSE, sizeof(Symbol))};
	return g_memdup2(&file, sizeof file);
}

static void file_free(void *file)
{
	g_array_unref(((File *)file)->symbols);
	g_free(file);
}

static char *text_of(Cursor text)
{
	return text.left > 0 ? g_strndup((const char *)text.next, text.left) : g_strdup("");
}

static Cursor take_string(Cursor *entry)
{
	const char *text = cursor_string(entry);
	return (Cursor){.next = (const uint8_t *)text, .left = strlen(text)};
}

static Cursor parse_plain(File *file, Cursor entry)
{
	Cursor path = take_string(&entry);

	file->kind = cursor_u32(&entry);
	file->address = cursor_u64(&entry);
	for (uint32_t count = cursor_u32(&entry); count > 0 && entry.left > 0; count--) {
		Symbol symbol = {.address = cursor_u64(&entry)};

		symbol.size = cursor_u32(&entry);
		symbol.name = take_string(&entry);
		g_array_append_val(file->symbols, symbol);
	}
	file->offset = entry.left >= sizeof(uint64_t) ? cursor_u64(&entry) : file->address;
	return path;
}

typedef struct {
	uint64_t number, value;
	Cursor bytes;
} Field;

static uint64_t take_varint(Cursor *message)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		const uint8_t *byte = cursor_skip(message, 1);

		value |= byte ? (uint64_t)(*byte & 0x7f) << shift : 0;
		if (!byte || *byte < 0x80)
			break;
	}
	return value;
}

/* These messages hold only integers (wire type 0) and bytes (2). */
static bool next_field(Cursor *message, Field *field)
{
	uint64_t key = take_varint(message);

	*field = (Field){.number = key >> 3, .value = take_varint(message)};
	field->bytes = cursor_take(message, (key & 7) == 2 ? field->value : 0);
	return !message->overrun && ((key & 7) == 0 || (key & 7) == 2);
}

static Symbol parse_symbol_message(Cursor message)
{
	Symbol symbol = {0};

	for (Field field; next_field(&message, &field);) {
		if (field.number == 1)
			symbol.address = field.value;
		else if (field.number == 2)
			symbol.size = field.value;
		else if (field.number == 3)
			symbol.name = field.bytes;
	}
	return symbol;
}

/* FileFeature, of simpleperf's record_file.proto. */
static Cursor parse_protobuf(File *file, Cursor message)
{
	enum { PATH = 1, KIND, ADDRESS, SYMBOL, ELF_DETAILS = 6 };
	Cursor path = {0};

	for (Field field, inner; next_field(&message, &field);) {
		if (field.number == PATH) {
			path = field.bytes;
		} else if (field.number == KIND) {
			file->kind = field.value;
		} else if (field.number == ADDRESS) {
			file->address = field.value;
		} else if (field.number == SYMBOL) {
			Symbol symbol = parse_symbol_message(field.bytes);

			if (symbol.name.left > 0)
				g_array_append_val(file->symbols, symbol);
		} else if (field.number == ELF_DETAILS && next_field(&field.bytes, &inner)) {
			file->offset = inner.value;
		}
	}
	return path;
}

static int compare_symbols(const void *first, const void *second)
{
	const Symbol *a = first, *b = second;
	return (a->address > b->address) - (a->address < b->address);
}

static int locate_in_symbol(const void *key, const void *item)
{
	const uint64_t *address = key;
	const Symbol *symbol = item;

	return *address < symbol->address ? -1 : *address - symbol->address >= symbol->size;
}

static void name_location(PerfReader *reader, const ProfileLocation *location, const File *file)
{
	const ProfileObject *object = location->function->object;
	uint64_t address = location->offset;

	if (file->kind == FILE_KIND_ELF && !g_hash_table_contains(reader->absolute, object))
		address += file->address - file->offset;

	const Symbol *symbol = bsearch(&address, file->symbols->data, file->symbols->len,
				       sizeof(Symbol), locate_in_symbol);
	if (!symbol || symbol->name.left == 0)
		return;
	g_autofree char *name = text_of(symbol->name);
	profile_set_function(reader->profile, location,
			     profile_function(reader->profile, object, name, NULL, 0));
}

static void read_files(PerfReader *reader, Cursor content, Cursor (*parse)(File *, Cursor))
{
	g_autoptr(GHashTable) files =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, file_free);
	const GPtrArray *locations = reader->profile->locations;

	while (content.left > 0) {
		uint32_t size = cursor_u32(&content);
		File *file = file_new();
		char *path = text_of(parse(file, cursor_take(&content, size)));

		g_array_sort(file->symbols, compare_symbols);
		g_hash_table_insert(files, path, file);
	}
	for (unsigned i = 0; i < locations->len; i++) {
		const ProfileLocation *location = locations->pdata[i];
		const File *file = g_hash_table_lookup(files, location->function->object->path);

		if (file && file->symbols->len > 0 && !location->function->name)
			name_location(reader, location, file);
	}
}

void simpleperf_read_files(PerfReader *reader, Cursor content)
{
	read_files(reader, content, parse_plain);
}

void simpleperf_read_protobuf_files(PerfReader *reader, Cursor content)
{
	read_files(reader, content, parse_protobuf);
}
