#include "code/locate.h"

#include <lzma.h>
#include <zlib.h>

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"
#define RECORDED_ID_DIGITS 40         /* perf pads or cuts every build id to this length */
#define MINI_DEBUG_LIMIT (256u << 20) /* bytes, unpacked */

void located_clear(Located *located)
{
	g_clear_pointer(&located->file, elf_file_close);
	g_clear_pointer(&located->path, g_free);
	g_clear_pointer(&located->memory, g_bytes_unref);
}

static bool is_zeros(const char *text)
{
	return !text[strspn(text, "0")];
}

static bool has_build_id(const ElfFile *file, const char *wanted)
{
	size_t length = strlen(file->build_id);

	if (strlen(wanted) == RECORDED_ID_DIGITS && length > RECORDED_ID_DIGITS)
		length = RECORDED_ID_DIGITS;
	return length && !strncmp(file->build_id, wanted, length) && is_zeros(wanted + length);
}

/* FOLDER/.build-id/ab/cdef... for the id, and for each shorter id that it may be a padding of. */
static void add_id_paths(GPtrArray *paths, const char *folder, const char *id, const char *suffix)
{
	for (int length = strlen(id); length > 2 && is_zeros(id + length); length -= 8)
		g_ptr_array_add(paths, g_strdup_printf("%s/.build-id/%.2s/%.*s%s", folder, id,
						       length - 2, id + 2, suffix));
}

static void add_debug_folders(GPtrArray *paths, const char *root, const char *id,
			      const char *suffix)
{
	if (root) {
		g_autofree char *folder = g_build_filename(root, SYSTEM_DEBUG_FOLDER, NULL);

		add_id_paths(paths, root, id, suffix);
		add_id_paths(paths, folder, id, suffix);
	}
	add_id_paths(paths, SYSTEM_DEBUG_FOLDER, id, suffix);
}

static bool accept_object(const ElfFile *file, const char *build_id, bool *mismatched)
{
	if (!file || !*build_id || has_build_id(file, build_id))
		return file != NULL;
	*mismatched = true;
	return false;
}

Located locate_object(const char *root, const char *path, const char *build_id, bool *mismatched)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *name = g_path_get_basename(path);
	bool may_be_local = !root || *build_id;

	if (root) {
		g_ptr_array_add(paths, g_build_filename(root, path, NULL));
		g_ptr_array_add(paths, g_build_filename(root, name, NULL));
	}
	if (may_be_local)
		g_ptr_array_add(paths, g_strdup(path));
	add_debug_folders(paths, root, build_id, "");
	for (size_t i = 0; i < paths->len; i++) {
		g_autoptr(ElfFile) file = elf_file_open(paths->pdata[i]);

		if (accept_object(file, build_id, mismatched))
			return (Located){g_steal_pointer(&file), g_strdup(paths->pdata[i])};
	}
	g_autoptr(ElfFile) vdso =
		may_be_local && !strcmp(path, "[vdso]") ? elf_file_open_vdso() : NULL;
	return (Located){accept_object(vdso, build_id, mismatched) ? g_steal_pointer(&vdso) : NULL};
}

static void add_link_paths(GPtrArray *paths, const char *root, const char *recorded,
			   const char *found, const char *link)
{
	g_autofree char *folder = g_path_get_dirname(found);
	g_autofree char *recorded_folder = g_path_get_dirname(recorded);

	g_ptr_array_add(paths, g_build_filename(folder, link, NULL));
	g_ptr_array_add(paths, g_build_filename(folder, ".debug", link, NULL));
	if (root)
		g_ptr_array_add(paths, g_build_filename(root, link, NULL));
	g_ptr_array_add(paths, g_build_filename(root ? root : "/", SYSTEM_DEBUG_FOLDER,
						recorded_folder, link, NULL));
}

static Located unpack_mini_debug_info(const ElfFile *object)
{
	const ElfSection *section = elf_file_section(object, ".gnu_debugdata");
	g_autoptr(GByteArray) image = g_byte_array_new();
	lzma_stream stream = LZMA_STREAM_INIT;

	if (!section || !section->bytes)
		return (Located){0};

	lzma_ret status = lzma_stream_decoder(&stream, MINI_DEBUG_LIMIT, 0);
	stream.next_in = section->bytes;
	stream.avail_in = section->size;
	while (status == LZMA_OK && image->len < MINI_DEBUG_LIMIT) {
		uint8_t buffer[1 << 14];

		stream.next_out = buffer;
		stream.avail_out = sizeof buffer;
		status = lzma_code(&stream, LZMA_FINISH);
		g_byte_array_append(image, buffer, sizeof buffer - stream.avail_out);
	}
	lzma_end(&stream);
	if (status != LZMA_STREAM_END)
		return (Located){0};

	ElfFile *file = elf_file_from_memory(image->data, image->len);
	return (Located){file, NULL, g_byte_array_free_to_bytes(g_steal_pointer(&image))};
}

Located locate_debug_file(const char *root, const char *path, const char *build_id,
			  const Located *object)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *usual_link = g_strconcat(name, ".debug", NULL);
	const char *id = object->file ? object->file->build_id : build_id;
	uint32_t crc = 0;
	const char *link = object->file ? elf_file_debug_link(object->file, &crc) : NULL;

	add_debug_folders(paths, root, id, ".debug");
	add_link_paths(paths, root, path, object->path ? object->path : path,
		       link ? link : usual_link);
	for (size_t i = 0; i < paths->len; i++) {
		g_autoptr(ElfFile) file = elf_file_open(paths->pdata[i]);

		if (!file || !elf_symbol_table(file, SHT_SYMTAB))
			continue;
		if (*id && *file->build_id ? has_build_id(file, id)
					   : link && crc32_z(0, file->bytes, file->size) == crc)
			return (Located){g_steal_pointer(&file), g_strdup(paths->pdata[i])};
	}
	if (!object->file || elf_symbol_table(object->file, SHT_SYMTAB))
		return (Located){0};
	return unpack_mini_debug_info(object->file);
}
