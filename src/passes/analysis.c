#include "passes/analysis.h"

#include "code/name.h"
#include "passes/assembly.h"
#include "passes/files.h"
#include "passes/pattern.h"
#include "passes/remarks.h"
#include "sys/file.h"
#include "sys/text.h"

enum { SHOWN_LINES = 60, SHOWN_WIDTH = 200, INLINING_DEPTH = 8 };

const char *analysis_path(const Analysis *analysis, const char *name, const char *within)
{
	return arena_keep(analysis->arena,
			  g_build_filename(analysis->request->scratch, name, within, NULL));
}

bool analysis_place_compiler(Analysis *analysis, PassSide side, GError **error)
{
	Compiler *compiler = &analysis->compilers[side];

	compiler->arena = analysis->arena;
	compiler->folder = analysis_path(analysis, pass_side_words[side], "work");
	return file_make_folder(compiler->folder, error);
}

static const char *find_symbol(const Compiler *compiler, const char *function)
{
	g_autoptr(GPtrArray) symbols = assembly_symbols(compiler->assembly, function);

	return symbols->len ? arena_text(compiler->arena, symbols->pdata[0]) : NULL;
}

/* A function that one side inlined everywhere can only be compared where it is called. */
static bool choose_function(Analysis *analysis, GError **error)
{
	const Compiler *sides = analysis->compilers;
	bool before = find_symbol(&sides[PASS_BEFORE], analysis->function);
	bool after = find_symbol(&sides[PASS_AFTER], analysis->function);
	PassSide has = after ? PASS_AFTER : PASS_BEFORE;

	if (before && after)
		return true;
	if (!before && !after)
		return error_set(error, "neither compiler makes a function %s of this file",
				 analysis->function);

	g_autoptr(GPtrArray) callers = assembly_callers(sides[has].assembly, analysis->function);
	for (unsigned i = 0; i < callers->len; i++) {
		if (!find_symbol(&sides[!has], callers->pdata[i]))
			continue;
		analysis->function = arena_text(analysis->arena, callers->pdata[i]);
		analysis->result->caller = analysis->function;
		return true;
	}
	return error_set(error,
			 "its file defines %s only %s the change, and no caller on both sides",
			 analysis->function, pass_side_words[has]);
}

/* Headers differ between compilers, mostly to no effect: then the older source serves both. */
static bool share_source(Analysis *analysis, GError **error)
{
	const Compiler *before = &analysis->compilers[PASS_BEFORE];
	Compiler *after = &analysis->compilers[PASS_AFTER], crossed = *after;
	g_autofree char *old = files_read_source(before->source, error);
	g_autofree char *new = old ? files_read_source(after->source, error) : NULL;

	if (!new)
		return false;
	crossed.source = before->source;
	if (!g_str_equal(old, new)) {
		crossed.assembly = compiler_run(&crossed, NULL, NULL);
		analysis->result->source_differs =
			!crossed.assembly ||
			!assembly_same(crossed.assembly, after->assembly, analysis->function);
	}
	if (analysis->result->source_differs)
		analysis->difference = arena_keep(analysis->arena, ir_diff(IR_SOURCE, old, new));
	else
		*after = crossed;
	return true;
}

static bool take_traces(Analysis *analysis, PassSide side, Trace *traces, size_t count,
			GError **error)
{
	Compiler *compiler = &analysis->compilers[side];
	const char *assembly = (compiler->family == FAMILY_GCC ? trace_gcc : trace_clang)(
		compiler, traces, count, error);

	if (!assembly)
		return error_prefix(error, "the compiler %s the change cannot show its passes",
				    pass_side_words[side]);
	return assembly_same(assembly, compiler->assembly, analysis->function) ||
	       error_set(error,
			 "the compiler %s the change makes other code when it is asked to show "
			 "its passes",
			 pass_side_words[side]);
}

static GPtrArray *list_calls(IrKind kind, const char *text)
{
	return kind == IR_LLVM ? pattern_find_all("\\b(?:call|invoke) .*?@([\\w.$]+)\\(", text)
			       : pattern_find_all("(?:^ +|= )([\\w.$]+) \\(", text);
}

static unsigned count_calls(IrKind kind, const char *text, const char *function)
{
	g_autoptr(GPtrArray) calls = list_calls(kind, text);
	unsigned count = 0;

	for (unsigned i = 0; i < calls->len; i++)
		count += symbol_is_of(calls->pdata[i], function);
	return count;
}

/* Adds the functions that `text` calls, of which the inliner took a call away on some side. */
static void add_inlined(Analysis *analysis, const char *text, GArray *traces, GHashTable *seen)
{
	const Parting *parting = &analysis->parting;
	IrKind kind = parting->step->kind;
	g_autoptr(GPtrArray) calls = list_calls(kind, text);

	for (unsigned i = 0; i < calls->len; i++) {
		const char *symbol = arena_text(analysis->arena, calls->pdata[i]);
		Trace trace = {symbol, arena_keep(analysis->arena, name_canonical(symbol))};

		if (g_hash_table_add(seen, (char *)trace.function) &&
		    count_calls(kind, text, trace.function) >
			    MIN(count_calls(kind, parting->text[PASS_BEFORE], trace.function),
				count_calls(kind, parting->text[PASS_AFTER], trace.function)))
			g_array_append_val(traces, trace);
	}
}

static void cut_after(Trace *trace, unsigned time)
{
	while (trace->step_count > 0 && trace->steps[trace->step_count - 1].time > time)
		trace->step_count--;
}

/*
 * Looks among the callees in `level` for one whose versions had parted by the time that they were
 * inlined. If there is none, `level` becomes the functions that were inlined through them.
 */
static bool find_parted_callee(Analysis *analysis, GArray *level, GHashTable *seen,
			       Trace found[PASS_SIDES], GError **error)
{
	g_autoptr(GArray) before = g_array_copy(level), after = g_array_copy(level);

	if (!take_traces(analysis, PASS_BEFORE, (Trace *)(void *)before->data, level->len, error) ||
	    !take_traces(analysis, PASS_AFTER, (Trace *)(void *)after->data, level->len, error))
		return false;
	g_array_set_size(level, 0);
	for (unsigned i = 0; i < before->len; i++) {
		Trace pair[] = {g_array_index(before, Trace, i), g_array_index(after, Trace, i)};

		for (PassSide side = 0; side < PASS_SIDES; side++)
			cut_after(&pair[side], analysis->parting.time[side]);
		if (pair[0].step_count == 0 || pair[1].step_count == 0)
			continue;

		Parting parting = parting_find(pair, analysis->arena);
		if (parting.step) {
			analysis->parting = parting;
			analysis->result->callee = pair[0].function;
			memcpy(found, pair, sizeof pair);
			g_array_set_size(level, 0);
			return true;
		}
		add_inlined(analysis, pair[1].steps[pair[1].step_count - 1].text, level, seen);
	}
	return true;
}

/* An inliner that brings in what an earlier pass made different is not to blame. */
static bool follow_inlining(Analysis *analysis, Trace found[PASS_SIDES], GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GArray) level = g_array_new(false, false, sizeof(Trace));
	const Step *followed = NULL;

	g_hash_table_add(seen, (char *)analysis->function);
	for (unsigned depth = 0; depth < INLINING_DEPTH; depth++) {
		const Parting *parting = &analysis->parting;

		if (parting->from_start || !pattern_matches("(?i)inlin", parting->step->pass))
			break;
		if (parting->step != followed)
			add_inlined(analysis, parting->input, level, seen);
		followed = parting->step;
		if (level->len == 0)
			break;
		if (!find_parted_callee(analysis, level, seen, found, error))
			return false;
	}
	return true;
}

/* GCC's passes over the whole file only plan. What they did shows first in the inliner's dump. */
static void blame_cloning(Analysis *analysis)
{
	static const char *const clones[][2] = {{".constprop", "cp"}, {".isra", "sra"}};
	const char *code[PASS_SIDES];

	if (!g_str_equal(analysis->result->stage, "IPA"))
		return;
	for (PassSide side = 0; side < PASS_SIDES; side++)
		code[side] = arena_keep(
			analysis->arena,
			assembly_function(analysis->compilers[side].assembly, analysis->function));
	/* A clone that is called on one side and inlined on the other is the inliner's doing. */
	g_autoptr(GPtrArray) before = list_calls(IR_GIMPLE, analysis->parting.text[PASS_BEFORE]);
	g_autoptr(GPtrArray) after = list_calls(IR_GIMPLE, analysis->parting.text[PASS_AFTER]);
	for (size_t i = 0; before->len == after->len && i < G_N_ELEMENTS(clones); i++) {
		if (!strstr(code[0], clones[i][0]) != !strstr(code[1], clones[i][0])) {
			analysis->result->pass = clones[i][1];
			return;
		}
	}
}

static void name_pass(Analysis *analysis)
{
	const Parting *parting = &analysis->parting;
	PassResult *result = analysis->result;
	Arena *arena = analysis->arena;

	result->outcome = PASS_FOUND;
	result->pass = parting->step->pass;
	result->stage = parting->step->stage;
	result->ran = parting->ran;
	result->earlier_pass = parting->earlier_pass;
	result->one_sided = parting->one_sided;
	blame_cloning(analysis);
	result->dump_option =
		analysis->compilers[0].family == FAMILY_GCC
			? arena_printf(arena, "-fdump-%s-%s-details",
				       trace_gcc_stage_option(result->stage), result->pass)
		: parting->step->is_back_end
			? arena_printf(arena, "-mllvm -print-after=%s", result->pass)
			: "-mllvm -print-changed";
}

static const char *shorten(const char *difference, Arena *arena)
{
	g_autoptr(GString) out = g_string_new(NULL);
	g_autofree char *copy = text_clean(difference);
	unsigned total = count_lines(copy), count = 0;

	for (char *rest = copy, *line; count < SHOWN_LINES && (line = next_line(&rest)); count++) {
		g_autofree char *start =
			g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), SHOWN_WIDTH));

		g_string_append_printf(out, "%s%s\n", start,
				       strlen(start) < strlen(line) ? "..." : "");
	}
	if (total > count)
		g_string_append_printf(out, "@@ and %u more lines @@\n", total - count);
	return arena_text(arena, out->str);
}

static bool compare_passes(Analysis *analysis, GError **error)
{
	PassResult *result = analysis->result;
	const Parting *parting = &analysis->parting;
	Trace traces[PASS_SIDES], callee[PASS_SIDES] = {0};

	for (PassSide side = 0; side < PASS_SIDES; side++) {
		traces[side] = (Trace){find_symbol(&analysis->compilers[side], analysis->function),
				       analysis->function};
		if (!take_traces(analysis, side, &traces[side], 1, error))
			return false;
		if (traces[side].step_count == 0)
			return error_set(error, "the dumps of the compiler %s the change lack %s",
					 pass_side_words[side], analysis->function);
	}
	analysis->parting = parting_find(traces, analysis->arena);
	if (!parting->step)
		return error_set(error, "its versions agree after every pass, and differ only in "
					"how the assembly is written, as by alignment");
	if (!follow_inlining(analysis, callee, error))
		return false;
	if (!parting->from_start)
		name_pass(analysis);
	else
		result->outcome = result->source_differs ? PASS_SOURCE : PASS_FRONT_END;
	if (result->outcome != PASS_SOURCE)
		analysis->difference =
			arena_keep(analysis->arena, ir_diff(parting->step->kind, parting->text[0],
							    parting->text[1]));
	result->difference = shorten(analysis->difference, analysis->arena);
	remarks_add_changed(result, callee, analysis->arena);
	remarks_add_changed(result, traces, analysis->arena);
	return true;
}

bool analysis_run(Analysis *analysis, GError **error)
{
	Compiler *sides = analysis->compilers;

	if (sides[PASS_BEFORE].family != sides[PASS_AFTER].family)
		return error_set(error, "one side is compiled by GCC and the other by Clang");
	if (!choose_function(analysis, error))
		return false;
	if (assembly_same(sides[PASS_BEFORE].assembly, sides[PASS_AFTER].assembly,
			  analysis->function)) {
		analysis->result->outcome = PASS_SAME_CODE;
		return true;
	}
	return share_source(analysis, error) && compare_passes(analysis, error);
}
