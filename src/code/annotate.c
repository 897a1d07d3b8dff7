#include "code/annotate.h"

#include "code/map.h"
#include "code/origin.h"
#include "code/rows.h"
#include "sys/text.h"

#include <inttypes.h>

#define ANNOTATION_VERSION 1
#define TEXT_LIMIT 300 /* characters */

static const char *const kind_names[] = {
	[ROW_SAME] = "same",
	[ROW_CHANGED] = "changed",
	[ROW_REMOVED] = "removed",
	[ROW_ADDED] = "added",
};

static json_t *clean_text(const char *text)
{
	g_autofree char *clean = text_clean_line(text, TEXT_LIMIT);

	return json_text(clean);
}

static json_t *side_to_json(const Listing *listing)
{
	if (!listing->program)
		return json_null();
	return json_pack("{so si sI sI so}", "address",
			 json_sprintf("0x%" PRIx64, listing->address), "alignment",
			 (int)code_function_alignment(&(CodeFunction){.address = listing->address}),
			 "size", (json_int_t)listing->size, "instructions",
			 (json_int_t)listing->lines->len, "samples", json_finite(listing->samples));
}

static json_t *line_to_json(const ListingLine *line, Origins *origins)
{
	if (!line)
		return json_null();

	json_t *json =
		json_pack("{so so so}", "address", json_sprintf("0x%" PRIx64, line->address),
			  "text", clean_text(line->text), "samples", json_finite(line->samples));
	if (line->is_target)
		json_object_set_new(json, "label", json_sprintf(".L%u", line->label));
	else if (line->clone)
		json_object_set_new(json, "label", clean_text(line->clone));
	origins_describe(origins, line->address, json);
	return json;
}

/* Sums up the hidden rows from *index on, and leaves it at the last of them. */
static json_t *skip_rows(const GArray *rows, size_t *index)
{
	double before = 0, after = 0;
	size_t count = 0;

	for (; *index + count < rows->len; count++) {
		const Row *row = &g_array_index(rows, Row, *index + count);

		if (row->is_shown)
			break;
		before += row->before ? row->before->samples : 0;
		after += row->after ? row->after->samples : 0;
	}
	*index += count - 1;
	return json_pack("{ss sI so so}", "kind", "skipped", "count", (json_int_t)count,
			 "before_samples", json_finite(before), "after_samples",
			 json_finite(after));
}

static json_t *rows_to_json(const GArray *rows, const Listing *before, const Listing *after)
{
	g_autoptr(Origins) old = before->program ? origins_open(before->program->path) : NULL;
	g_autoptr(Origins) new = after->program ? origins_open(after->program->path) : NULL;
	json_t *json = json_array();

	for (size_t i = 0; i < rows->len; i++) {
		const Row *row = &g_array_index(rows, Row, i);

		if (!row->is_shown)
			json_array_append_new(json, skip_rows(rows, &i));
		else
			json_array_append_new(
				json, json_pack("{ss so so}", "kind", kind_names[row_kind(row)],
						"before", line_to_json(row->before, old), "after",
						line_to_json(row->after, new)));
	}
	return json;
}

static json_int_t count_rows(const GArray *rows, RowKind kind)
{
	json_int_t count = 0;

	for (size_t i = 0; i < rows->len; i++)
		count += row_kind(&g_array_index(rows, Row, i)) == kind;
	return count;
}

static const char *trouble_of(const Listing *before, const Listing *after)
{
	return before->trouble ? before->trouble : after->trouble;
}

static json_t *write_note(const Listing *before, const Listing *after)
{
	if (trouble_of(before, after)) {
		g_autofree char *note =
			g_strdup_printf("The code cannot be shown: %s.", trouble_of(before, after));

		return clean_text(note);
	}
	if (!before->program && !after->program)
		return json_text("Neither build has a symbol for this function: it may belong to a "
				 "library of the board, or the program may be stripped.");
	if (!before->program)
		return json_text("The function is new, or was inlined before.");
	if (!after->program)
		return json_text("The function is gone, or is now inlined.");
	return json_null();
}

json_t *annotate_function(const char *object, const char *function, const AnnotationSide *before,
			  const AnnotationSide *after, unsigned row_limit, GError **error)
{
	g_autoptr(Listing) old = listing_read(before, object, function, error);
	g_autoptr(Listing) new = old ? listing_read(after, object, function, error) : NULL;

	if (!new)
		return NULL;

	const Program *program = new->program ? new->program : old->program;
	g_autoptr(GArray) rows = trouble_of(old, new) ? g_array_new(false, false, sizeof(Row))
						      : rows_align(old, new);

	rows_choose(rows, row_limit);
	return json_pack(
		"{si so so ss so so so sI sI sI so}", "version", ANNOTATION_VERSION, "function",
		json_text(function), "object", json_text(program ? program->name : object),
		"architecture", program ? elf_file_architecture(program->file) : "unknown", "note",
		write_note(old, new), "before", side_to_json(old), "after", side_to_json(new),
		"added", count_rows(rows, ROW_ADDED), "removed", count_rows(rows, ROW_REMOVED),
		"changed", count_rows(rows, ROW_CHANGED), "rows", rows_to_json(rows, old, new));
}
