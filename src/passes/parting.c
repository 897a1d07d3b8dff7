#include "passes/parting.h"

#include "passes/pattern.h"

enum { LISTED_PASSES = 6 };

typedef struct {
	const Step *steps;
	size_t count;
} Steps;

/* One pass, on the sides where it ran; and on each side the first step that is not before it. */
typedef struct {
	const Step *own[PASS_SIDES], *next[PASS_SIDES];
} Row;

/* GCC numbers the instances of a pass, so that one more renames all after it. */
static char *list_passes(Steps side)
{
	GString *list = g_string_new(NULL);

	for (size_t i = 0; i < side.count; i++) {
		const Step *step = &side.steps[i];
		size_t length = strlen(step->pass);

		while (length > 0 && g_ascii_isdigit(step->pass[length - 1]))
			length--;
		g_string_append_printf(list, "%s %.*s\n", step->stage, (int)length, step->pass);
	}
	return g_string_free(list, false);
}

static void add_row(GArray *rows, const Steps sides[], size_t at[], PassRan ran)
{
	Row row = {0};

	for (PassSide side = 0; side < PASS_SIDES; side++) {
		row.next[side] = at[side] < sides[side].count ? &sides[side].steps[at[side]] : NULL;
		if (ran != (side == PASS_BEFORE ? PASS_RAN_AFTER : PASS_RAN_BEFORE)) {
			row.own[side] = row.next[side];
			at[side]++;
		}
	}
	g_array_append_val(rows, row);
}

/* The two pipelines need not be the same. */
static GArray *align(const Steps sides[PASS_SIDES])
{
	g_autofree char *before = list_passes(sides[0]), *after = list_passes(sides[1]);
	g_autoptr(GArray) hunks = ir_hunks(before, after);
	GArray *rows = g_array_new(false, false, sizeof(Row));
	size_t at[PASS_SIDES] = {0};

	for (unsigned i = 0; i < hunks->len; i++) {
		const IrHunk *hunk = &g_array_index(hunks, IrHunk, i);

		while (at[0] < hunk->start[0])
			add_row(rows, sides, at, PASS_RAN_BOTH);
		for (unsigned j = 0; j < hunk->count[0]; j++)
			add_row(rows, sides, at, PASS_RAN_BEFORE);
		for (unsigned j = 0; j < hunk->count[1]; j++)
			add_row(rows, sides, at, PASS_RAN_AFTER);
	}
	while (at[0] < sides[0].count)
		add_row(rows, sides, at, PASS_RAN_BOTH);
	return rows;
}

static void name_row(Parting *parting, const Row *row)
{
	parting->step = row->own[PASS_AFTER] ? row->own[PASS_AFTER] : row->own[PASS_BEFORE];
	parting->ran = !row->own[PASS_AFTER]    ? PASS_RAN_BEFORE
		       : !row->own[PASS_BEFORE] ? PASS_RAN_AFTER
						: PASS_RAN_BOTH;
}

static bool has_all_lines(const char *whole, const char *part)
{
	g_autofree char *copy = g_strdup(part);

	for (char *rest = copy, *line; (line = next_line(&rest));)
		if (!strstr(whole, line))
			return false;
	return true;
}

/* A loop pass that one side alone ran is to blame if its loop is not as it was last seen. */
static bool changed_its_loop(const Step *step, const Step *first, const char *function)
{
	return !has_all_lines(function, step->text) &&
	       (step == first || !g_str_equal(step[-1].text, step->text));
}

/* The function differs after a step; it may be a loop pass just before that step that did it. */
static void look_at_loops(Parting *parting, const Row *parted, const char *const inputs[])
{
	Steps sides[PASS_SIDES] = {0};

	for (PassSide side = 0; side < PASS_SIDES; side++)
		if (parted->next[side])
			sides[side] =
				(Steps){parted->next[side]->loops, parted->next[side]->loop_count};

	g_autoptr(GArray) rows = align(sides);
	for (unsigned i = 0; i < rows->len; i++) {
		const Row *row = &g_array_index(rows, Row, i);
		const Step *before = row->own[PASS_BEFORE], *after = row->own[PASS_AFTER];
		PassSide side = after ? PASS_AFTER : PASS_BEFORE;

		if (!row->own[side] ||
		    (before && after
			     ? ir_equal(IR_LLVM, before->text, after->text)
			     : !changed_its_loop(row->own[side], sides[side].steps, inputs[side])))
			continue;
		name_row(parting, row);
		if (before && after) {
			parting->text[PASS_BEFORE] = before->text;
			parting->text[PASS_AFTER] = after->text;
		}
		return;
	}
}

static bool is_one_sided(const Row *row)
{
	return !row->own[PASS_BEFORE] || !row->own[PASS_AFTER];
}

/* A pass that only puts loops in shape comes and goes with the one that needs it. Name that. */
static void look_past_preparation(Parting *parting, const Row *row)
{
	PassSide side = parting->ran == PASS_RAN_BEFORE ? PASS_BEFORE : PASS_AFTER;
	const Step *next = row[1].own[side];
	const char *inputs[] = {parting->text[0], parting->text[1]};
	Parting later = *parting;

	if (parting->ran == PASS_RAN_BOTH || !next ||
	    !pattern_matches("^(loop-simplify|lcssa|LoopSimplifyPass|LCSSAPass)$",
			     parting->step->pass))
		return;
	name_row(&later, &row[1]);
	for (PassSide each = 0; each < PASS_SIDES; each++)
		later.text[each] = row[1].own[each] ? row[1].own[each]->text : later.text[each];
	look_at_loops(&later, &row[1], inputs);
	if (later.ran == parting->ran && !g_str_equal(next->text, inputs[side]))
		*parting = later;
}

/* Up to the named pass, and those that follow it at once. */
static const char *list_one_sided(const GArray *rows, unsigned parted, const Step *named,
				  Arena *arena)
{
	g_autoptr(GString) list = g_string_new(NULL);

	for (unsigned i = 0, count = 0; i < rows->len && count <= LISTED_PASSES; i++) {
		const Row *row = &g_array_index(rows, Row, i);
		PassSide side = row->own[PASS_AFTER] ? PASS_AFTER : PASS_BEFORE;

		if (!is_one_sided(row) && i >= parted)
			break;
		if (!is_one_sided(row) || row->own[side] == named)
			continue;
		if (++count > LISTED_PASSES)
			g_string_append(list, " and more");
		else
			g_string_append_printf(list, "%s%s (%s)", list->len ? ", " : "",
					       row->own[side]->pass, pass_side_words[side]);
	}
	return list->len ? arena_text(arena, list->str) : NULL;
}

Parting parting_find(const Trace traces[PASS_SIDES], Arena *arena)
{
	const Steps sides[] = {{traces[0].steps, traces[0].step_count},
			       {traces[1].steps, traces[1].step_count}};
	g_autoptr(GArray) rows = align(sides);
	const Step *last[] = {traces[0].steps, traces[1].steps};
	const char *inputs[PASS_SIDES] = {0}, *first = NULL;
	Parting parting = {0};
	unsigned parted = 0;

	for (unsigned i = 0; i < rows->len; i++) {
		const Row *row = &g_array_index(rows, Row, i);
		const Step *earlier[] = {last[0], last[1]};

		for (PassSide side = 0; side < PASS_SIDES; side++)
			last[side] = row->own[side] ? row->own[side] : last[side];
		if (last[0]->kind == last[1]->kind &&
		    ir_equal(last[0]->kind, last[0]->text, last[1]->text)) {
			first = first || !parting.step ? first : parting.step->pass;
			parting.step = NULL;
		} else if (!parting.step) {
			parting = (Parting){.from_start = i == 0,
					    .input = earlier[PASS_AFTER]->text,
					    .text = {last[0]->text, last[1]->text},
					    .time = {last[0]->time, last[1]->time}};
			name_row(&parting, row);
			inputs[0] = earlier[0]->text;
			inputs[1] = earlier[1]->text;
			parted = i;
		}
	}
	if (!parting.step || parting.from_start)
		return parting;
	look_at_loops(&parting, &g_array_index(rows, Row, parted), inputs);
	if (parted + 1 < rows->len)
		look_past_preparation(&parting, &g_array_index(rows, Row, parted));
	parting.earlier_pass = first;
	parting.one_sided = list_one_sided(rows, parted, parting.step, arena);
	return parting;
}
