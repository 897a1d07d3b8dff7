#include "code/fingerprint.h"

static void free_array(void *array)
{
	g_ptr_array_unref(array);
}

GHashTable *fingerprint_group_parts(const Image *image)
{
	GHashTable *groups = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_array);

	for (size_t i = 0; i < image->functions->count; i++) {
		if (image->functions->items[i].is_stub)
			continue;

		GPtrArray *parts = g_hash_table_lookup(groups, image->names[i]);
		if (!parts) {
			parts = g_ptr_array_new();
			g_hash_table_insert(groups, (char *)image->names[i], parts);
		}
		g_ptr_array_add(parts, &image->functions->items[i]);
	}
	return groups;
}

Parts parts_from_array(const GPtrArray *array)
{
	return (Parts){(const ElfFunction **)array->pdata, array->len};
}

static size_t part_rank(const ElfFunction *part)
{
	return strlen(part->name) + (strstr(part->name, ".cold") ? ELF_NAME_LIMIT : 0);
}

const ElfFunction *parts_main(Parts parts)
{
	const ElfFunction *best = parts.items[0];

	for (size_t i = 1; i < parts.count; i++) {
		const ElfFunction *part = parts.items[i];

		if (part_rank(part) < part_rank(best) ||
		    (part_rank(part) == part_rank(best) && part->size > best->size))
			best = part;
	}
	return best;
}

typedef struct {
	const Image *image;
	const char *name; /* interned by the image, so equal names are equal pointers */
	const GArray *instructions;
	GPtrArray *callees;
} Walk;

static uint64_t describe_reference(Walk *walk, const ElfFunction *part,
				   const Instruction *instruction)
{
	if (instruction->reference == REFERENCE_NONE || instruction->reference == REFERENCE_PAGE)
		return 0;

	const ElfFunction *owner =
		instruction->target - part->address < part->size
			? part
			: elf_functions_find(walk->image->functions, instruction->target);
	const ElfFunction *through_got = image_got_function(walk->image, instruction->target);

	/* Rust and -fno-plt call that way. */
	if (through_got && image_function_name(walk->image, through_got) != walk->name)
		g_ptr_array_add(walk->callees,
				(char *)image_function_name(walk->image, through_got));
	if (!owner || instruction->width)
		return image_describe(walk->image, instruction->target, instruction->width);

	const char *name = image_function_name(walk->image, owner);
	if (name == walk->name && !owner->is_stub)
		return hash_mix(owner == part,
				instructions_find(walk->instructions, instruction->target) -
					instructions_find(walk->instructions, owner->address));
	if (instruction->reference == REFERENCE_BRANCH && name != walk->name)
		g_ptr_array_add(walk->callees, (char *)name);
	return image_describe(walk->image, instruction->target, 0);
}

static void add_part(Walk *walk, const ElfFunction *part, CodeFunction *function)
{
	size_t first = instructions_find(walk->instructions, part->address);
	size_t end = instructions_find(walk->instructions, part->address + part->size);
	uint64_t hash = 1;

	for (size_t i = first; i < end; i++) {
		const Instruction *instruction = &g_array_index(walk->instructions, Instruction, i);

		hash = hash_mix(hash_mix(hash, instruction->operation),
				describe_reference(walk, part, instruction));
		function->placement = hash_mix(function->placement, instruction->address);
	}
	/* A sum, because the order of the parts is a matter of placement. */
	function->fingerprint += hash;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char **distinct_names(GPtrArray *names, GStringChunk *strings)
{
	const char **result = g_new(const char *, names->len + 1);
	size_t count = 0;

	g_ptr_array_sort(names, compare_names);
	for (size_t i = 0; i < names->len; i++)
		if (i == 0 || names->pdata[i] != names->pdata[i - 1])
			result[count++] = g_string_chunk_insert_const(strings, names->pdata[i]);
	result[count] = NULL;
	return result;
}

/* What stands before a function's first instruction to mark it as a target: endbr64 or bti c. */
static bool is_landing_mark(const Image *image, const Instruction *instruction)
{
	const uint8_t *bytes = elf_file_bytes_at(image->file, instruction->address, 4);

	return bytes && instruction->size == 4 &&
	       memcmp(bytes,
		      image->file->machine == EM_X86_64 ? "\xf3\x0f\x1e\xfa" : "\x5f\x24\x03\xd5",
		      4) == 0;
}

/* "jmp" or "b", where a call or a conditional branch would go on. */
static bool is_jump(const Image *image, const Instruction *instruction)
{
	const uint8_t *bytes =
		elf_file_bytes_at(image->file, instruction->address, instruction->size);

	if (!bytes || instruction->reference != REFERENCE_BRANCH)
		return false;
	if (image->file->machine == EM_X86_64)
		return bytes[0] == 0xe9 || bytes[0] == 0xeb;
	return bytes[instruction->size - 1] >> 2 == 5;
}

static bool only_jumps(const Image *image, const GArray *instructions)
{
	if (!instructions || instructions->len < 1 || instructions->len > 2)
		return false;

	const Instruction *first = (const Instruction *)instructions->data;
	return is_jump(image, first + instructions->len - 1) &&
	       (instructions->len == 1 || is_landing_mark(image, first));
}

CodeFunction fingerprint_function(const Image *image, Parts parts, GStringChunk *strings)
{
	g_autoptr(GArray) instructions = decode_function(image, parts);
	g_autoptr(GPtrArray) callees = g_ptr_array_new();
	Walk walk = {image, image_function_name(image, parts.items[0]), instructions, callees};
	CodeFunction function = {.name = g_string_chunk_insert_const(strings, walk.name),
				 .address = parts_main(parts)->address,
				 .version = CODE_MAP_VERSION};

	for (size_t i = 0; i < parts.count; i++) {
		if (instructions)
			add_part(&walk, parts.items[i], &function);
		function.size += part_size(parts.items[i], instructions);
	}
	function.callees = distinct_names(callees, strings);
	function.only_jumps = function.callees[0] && only_jumps(image, instructions);
	return function;
}
