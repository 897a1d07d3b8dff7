#include "code/listing.h"

#include "code/fingerprint.h"
#include "code/name.h"
#include "code/objdump.h"
#include "code/operands.h"

#include <stdlib.h>

typedef struct {
	Listing *listing;
	const Image *image;
	Parts parts;
	const GArray *instructions; /* NULL on architectures without a decoder */
	GArray *targets;            /* of each line, or 0 */
} Reading;

static void clear_line(void *data)
{
	ListingLine *line = data;

	g_free(line->text);
	g_free(line->clone);
}

static bool add_part(Reading *reading, const ElfFunction *part, GError **error)
{
	Listing *listing = reading->listing;
	uint64_t end = part->address + part_size(part, reading->instructions);
	g_autoptr(GArray) assembly =
		objdump_disassemble(listing->program, part->address, end, error);

	for (size_t i = 0; assembly && i < assembly->len; i++) {
		const AssemblyLine *raw = &g_array_index(assembly, AssemblyLine, i);
		ListingLine line = {.address = raw->address};
		uint64_t target;

		line.text = operands_name(reading->image, reading->parts, reading->instructions,
					  raw->address, raw->text, &target);
		if (i == 0 && listing->lines->len)
			line.clone = name_demangle(part->name);
		g_array_append_val(listing->lines, line);
		g_array_append_val(reading->targets, target);
	}
	return assembly != NULL;
}

static int compare_part_names(const void *a, const void *b)
{
	return strcmp((*(const ElfFunction *const *)a)->name,
		      (*(const ElfFunction *const *)b)->name);
}

/* Clones follow by name, because their order in the file is a matter of placement. */
static bool add_parts(Reading *reading, GError **error)
{
	size_t count = reading->parts.count;
	const ElfFunction *main_part = parts_main(reading->parts);
	g_autofree const ElfFunction **parts =
		g_memdup2(reading->parts.items, count * sizeof(void *));

	qsort(parts, count, sizeof(void *), compare_part_names);
	if (!add_part(reading, main_part, error))
		return false;
	for (size_t i = 0; i < count; i++)
		if (parts[i] != main_part && !add_part(reading, parts[i], error))
			return false;
	return true;
}

static int compare_addresses(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static GTree *index_lines(const Listing *listing)
{
	GTree *lines = g_tree_new(compare_addresses);

	for (size_t i = 0; i < listing->lines->len; i++)
		g_tree_insert(lines, &listing_line(listing, i)->address, listing_line(listing, i));
	return lines;
}

/* The last line to start at or before an address: a jump may skip a lock prefix. */
static ListingLine *line_holding(GTree *lines, uint64_t address)
{
	GTreeNode *next = g_tree_upper_bound(lines, &address);
	GTreeNode *node = next ? g_tree_node_previous(next) : g_tree_node_last(lines);

	return node ? g_tree_node_value(node) : NULL;
}

static void link_targets(const Reading *reading, GTree *lines)
{
	for (size_t i = 0; i < reading->listing->lines->len; i++) {
		uint64_t address = g_array_index(reading->targets, uint64_t, i);
		ListingLine *target = address ? line_holding(lines, address) : NULL;

		if (target)
			target->is_target = true;
		listing_line(reading->listing, i)->target = target;
	}
}

static void add_samples(const Reading *reading, GTree *lines, const AnnotationSide *side)
{
	const Image *image = reading->image;
	const char *name = image_function_name(image, reading->parts.items[0]);

	for (size_t i = 0; i < side->sample_count; i++) {
		uint64_t address;

		if (!elf_file_offset_to_address(image->file, side->samples[i].offset, &address))
			continue;

		const ElfFunction *owner = elf_functions_find(image->functions, address);
		if (!owner || owner->is_stub || image_function_name(image, owner) != name)
			continue;

		ListingLine *line = line_holding(lines, address);
		if (line)
			line->samples += side->samples[i].samples;
		reading->listing->samples += side->samples[i].samples;
	}
}

static bool read_function(Listing *listing, const Image *image, Parts parts,
			  const AnnotationSide *side, GError **error)
{
	g_autoptr(GArray) instructions = decode_function(image, parts);
	g_autoptr(GArray) targets = g_array_new(false, false, sizeof(uint64_t));
	g_autoptr(GError) failure = NULL;
	Reading reading = {listing, image, parts, instructions, targets};

	listing->address = parts_main(parts)->address;
	for (size_t i = 0; i < parts.count; i++)
		listing->size += part_size(parts.items[i], instructions);
	if (!add_parts(&reading, &failure)) {
		if (error_is(failure, ERROR_INTERRUPTED)) {
			g_propagate_error(error, g_steal_pointer(&failure));
			return false;
		}
		listing->trouble = g_strdup(failure->message);
		g_array_set_size(listing->lines, 0);
	}
	g_autoptr(GTree) lines = index_lines(listing);
	link_targets(&reading, lines);
	add_samples(&reading, lines, side);
	return true;
}

Listing *listing_read(const AnnotationSide *side, const char *object, const char *function,
		      GError **error)
{
	g_autoptr(Listing) listing = g_new0(Listing, 1);

	listing->lines = g_array_new(false, false, sizeof(ListingLine));
	g_array_set_clear_func(listing->lines, clear_line);
	listing->programs = programs_open(side->folder, error);
	if (!listing->programs)
		return NULL;
	for (size_t i = 0; !listing->program && i < listing->programs->len; i++) {
		const Program *program = listing->programs->pdata[i];
		g_autoptr(Image) image = code_object_matches(program->name, object)
						 ? image_new(program->file)
						 : NULL;
		g_autoptr(GHashTable) groups = image ? fingerprint_group_parts(image) : NULL;
		const GPtrArray *parts = groups ? g_hash_table_lookup(groups, function) : NULL;

		if (!parts)
			continue;
		listing->program = program;
		if (!read_function(listing, image, parts_from_array(parts), side, error))
			return NULL;
	}
	return g_steal_pointer(&listing);
}

void listing_free(Listing *listing)
{
	g_clear_pointer(&listing->programs, g_ptr_array_unref);
	g_array_unref(listing->lines);
	g_free(listing->trouble);
	g_free(listing);
}
