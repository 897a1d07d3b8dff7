#include "code/source.h"

#include "code/name.h"
#include "sys/file.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>

#define DEPTH_LIMIT 200 /* of nested scopes */

typedef struct {
	Dwarf_Addr start, end;
	Dwarf_Die unit;
} UnitRange;

struct SourceIndex {
	Fd fd;
	Dwarf *dwarf;
	GArray *ranges; /* Clang writes no .debug_aranges, so libdw cannot find its units */
	Dwarf_Die last_function; /* likely to hold the next address too */
	bool has_last_function;
};

static void index_units(SourceIndex *index)
{
	Dwarf_CU *unit = NULL;
	UnitRange range;
	Dwarf_Addr base;

	while (dwarf_get_units(index->dwarf, unit, &unit, NULL, NULL, &range.unit, NULL) == 0)
		for (ptrdiff_t at = 0;
		     (at = dwarf_ranges(&range.unit, at, &base, &range.start, &range.end)) > 0;)
			if (range.start) /* 0 is where the linker puts discarded code */
				g_array_append_val(index->ranges, range);
}

SourceIndex *source_index_open(const char *path)
{
	g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	Dwarf *dwarf = fd < 0 ? NULL : dwarf_begin(fd, DWARF_C_READ);

	if (!dwarf)
		return NULL;

	SourceIndex *index = g_new0(SourceIndex, 1);
	index->fd = fd;
	fd = -1;
	index->dwarf = dwarf;
	index->ranges = g_array_new(false, false, sizeof(UnitRange));
	index_units(index);
	return index;
}

void source_index_free(SourceIndex *index)
{
	if (!index)
		return;
	g_array_unref(index->ranges);
	dwarf_end(index->dwarf);
	fd_close(&index->fd);
	g_free(index);
}

static Dwarf_Die *find_unit(SourceIndex *index, uint64_t address)
{
	for (size_t i = 0; index && i < index->ranges->len; i++) {
		UnitRange *range = &g_array_index(index->ranges, UnitRange, i);

		if (address >= range->start && address < range->end)
			return &range->unit;
	}
	return NULL;
}

/*
 * The outermost function of kind `tag` within a scope that holds the address. Lambdas and methods
 * of local classes lie within functions that do not hold their code, hence the search of those.
 */
static bool find_function(Dwarf_Die *scope, int tag, uint64_t address, unsigned depth,
			  Dwarf_Die *result)
{
	Dwarf_Die child;

	if (depth > DEPTH_LIMIT || dwarf_child(scope, &child) != 0)
		return false;
	do {
		if (dwarf_tag(&child) == tag && dwarf_haspc(&child, address) > 0) {
			*result = child;
			return true;
		}
		if (dwarf_tag(&child) != DW_TAG_inlined_subroutine &&
		    find_function(&child, tag, address, depth + 1, result))
			return true;
	} while (dwarf_siblingof(&child, &child) == 0);
	return false;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? value : 0;
}

static char *function_name(Dwarf_Die *function)
{
	const char *name = text_attribute(function, DW_AT_linkage_name);

	if (!name)
		name = text_attribute(function, DW_AT_name);
	return name ? name_demangle(name) : NULL;
}

static char *full_path(Dwarf_Die *unit, const char *path)
{
	const char *folder = text_attribute(unit, DW_AT_comp_dir);

	if (!path || !folder || !g_path_is_absolute(folder))
		return g_strdup(path);
	return g_canonicalize_filename(path, folder);
}

static SourceFrame call_site(Dwarf_Die *unit, Dwarf_Die *inlined)
{
	SourceFrame frame = {.line = number_attribute(inlined, DW_AT_call_line)};
	Dwarf_Files *files;

	if (dwarf_getsrcfiles(unit, &files, NULL) == 0)
		frame.file = full_path(
			unit, dwarf_filesrc(files, number_attribute(inlined, DW_AT_call_file), NULL,
					    NULL));
	return frame;
}

static SourceFrame line_at(Dwarf_Die *unit, uint64_t address)
{
	Dwarf_Line *line = dwarf_getsrc_die(unit, address);
	int number = 0;

	if (!line || dwarf_lineno(line, &number) != 0)
		return (SourceFrame){0};
	return (SourceFrame){.file = full_path(unit, dwarf_linesrc(line, NULL, NULL)),
			     .line = number};
}

static void clear_frame(void *data)
{
	SourceFrame *frame = data;

	g_free(frame->function);
	g_free(frame->file);
}

GArray *source_index_frames(SourceIndex *index, uint64_t address)
{
	GArray *frames = g_array_new(false, false, sizeof(SourceFrame));
	Dwarf_Die *unit = find_unit(index, address);

	g_array_set_clear_func(frames, clear_frame);
	if (!unit)
		return frames;
	if (!index->has_last_function || dwarf_haspc(&index->last_function, address) <= 0)
		index->has_last_function =
			find_function(unit, DW_TAG_subprogram, address, 0, &index->last_function);

	Dwarf_Die function = index->last_function, inlined;
	while (index->has_last_function && frames->len < DEPTH_LIMIT &&
	       find_function(&function, DW_TAG_inlined_subroutine, address, 0, &inlined)) {
		SourceFrame caller = call_site(unit, &inlined);

		caller.function = function_name(&function);
		g_array_prepend_val(frames, caller);
		function = inlined;
	}
	SourceFrame innermost = line_at(unit, address);
	if (index->has_last_function)
		innermost.function = function_name(&function);
	if (innermost.function || innermost.file)
		g_array_prepend_val(frames, innermost);
	return frames;
}
