/* Everything that reads an ELF file: functions, identity and fingerprints. */
#include "code/elf_parts.h"
#include "code/fingerprint.h"
#include "elf/frames.h"
#include "fuzz/fuzz.h"

#include <stdlib.h>

static int compare_names(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
	return strcmp(a, b);
}

static void check_functions(const ElfFunctions *functions)
{
	for (size_t i = 0; i < functions->count; i++) {
		const ElfFunction *function = &functions->items[i];

		if (elf_functions_find(functions, function->address) != function ||
		    elf_functions_find(functions, function->address + function->size - 1) !=
			    function)
			abort();
	}
}

static void fingerprint_all(const Image *image)
{
	g_autoptr(GHashTable) groups = fingerprint_group_parts(image);
	g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
	GHashTableIter iterator;
	void *parts;

	g_hash_table_iter_init(&iterator, groups);
	while (g_hash_table_iter_next(&iterator, NULL, &parts))
		g_free(fingerprint_function(image, parts_from_array(parts), strings).callees);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(ElfFile) file = elf_file_from_memory(data, size);
	g_autoptr(GTree) parts = g_tree_new_full(compare_names, NULL, g_free, g_free);
	uint64_t address;
	uint32_t crc;

	if (!file)
		return 0;
	elf_file_debug_link(file, &crc);
	elf_file_offset_to_address(file, size / 2, &address);
	elf_parts_describe(file, parts);

	g_autoptr(Image) image = image_new(file);
	if (image) {
		check_functions(image->functions);
		for (size_t i = 0; i < image->functions->count; i++)
			elf_frames_return_slot(file, image->functions->items[i].address + i % 16,
					       &address);
		fingerprint_all(image);
	}
	return 0;
}
