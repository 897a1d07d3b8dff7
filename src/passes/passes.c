#include "passes/passes.h"

#include "code/name.h"
#include "passes/assembly.h"
#include "passes/capture.h"
#include "passes/pattern.h"
#include "passes/reduce.h"
#include "passes/switches.h"
#include "passes/test_case.h"
#include "sys/file.h"

typedef struct {
	const PassRequest *request;
	Analysis analysis;
	const char *file; /* that the function's name gives, or NULL */
	bool is_licensed;
} Inquiry;

static Inquiry inquiry_start(const PassRequest *request, PassResult *result, Arena *arena)
{
	g_autofree char *file = pattern_find(" \\[([^]\\s]+)]$", request->function);
	g_autofree char *name = pattern_replace(" \\[[^]\\s]+]$", request->function, "");
	const char *function = arena_keep(arena, name_canonical(name));

	*result = (PassResult){.function = arena_text(arena, request->function)};
	return (Inquiry){request,
			 {.arena = arena, .function = function, .result = result},
			 file ? arena_keep(arena, g_path_get_basename(file)) : NULL,
			 request->is_licensed};
}

static const char *scratch_path(const Inquiry *inquiry, const char *name, const char *within)
{
	return arena_keep(inquiry->analysis.arena,
			  g_build_filename(inquiry->request->scratch, name, within, NULL));
}

static bool settle(const Inquiry *inquiry, PassSide side, Compiler *compiler, GError **error)
{
	compiler->arena = inquiry->analysis.arena;
	compiler->folder = scratch_path(inquiry, pass_side_words[side], "work");
	return file_make_folder(compiler->folder, error);
}

static const char *options_lacking(const Compiler *own, const Compiler *other)
{
	const char **words = words_join(own->arena, own->options, NULL);
	size_t count = 0;

	for (const char *const *word = own->options; *word; word++)
		if (!g_strv_contains(other->options, *word))
			words[count++] = *word;
	words[count] = NULL;
	return count ? arena_line(own->arena, words_quote(own->arena, words)) : NULL;
}

static void describe_compilers(const Analysis *analysis)
{
	PassResult *result = analysis->result;
	PassCompiler *described[] = {&result->before, &result->after};
	const Compiler *sides = analysis->compilers;
	Arena *arena = analysis->arena;

	for (PassSide side = 0; side < PASS_SIDES; side++) {
		const char **words =
			words_join(arena, WORDS(compiler_name(&sides[side])), sides[side].options);

		words = words_join(arena, words, WORDS("-S", test_case_source(analysis, side)));
		*described[side] = (PassCompiler){arena_line(arena, compiler_version(&sides[side])),
						  arena_line(arena, words_quote(arena, words))};
	}
	result->options_removed = options_lacking(&sides[PASS_BEFORE], &sides[PASS_AFTER]);
	result->options_added = options_lacking(&sides[PASS_AFTER], &sides[PASS_BEFORE]);
}

/* Takes a failure that trying again would not mend as an answer. */
static bool take_as_reason(GError *trouble, const char **reason, Arena *arena, GError **error)
{
	if (!error_is(trouble, ERROR_FAILED)) {
		g_propagate_error(error, trouble);
		return false;
	}
	*reason = arena_line(arena, trouble->message);
	g_error_free(trouble);
	return true;
}

static bool make_test_case(const Inquiry *inquiry, GError **error)
{
	const PassRequest *request = inquiry->request;
	const Analysis *analysis = &inquiry->analysis;
	const char *reduced = NULL;
	GError *trouble = NULL;

	if (reduce_source(analysis, scratch_path(inquiry, "reduce", NULL), request->reduce_seconds,
			  &reduced, &trouble) &&
	    test_case_write(analysis, reduced, scratch_path(inquiry, "test-case", NULL),
			    request->archive, &trouble))
		return true;
	analysis->result->test_case = (PassTestCase){0};
	return take_as_reason(trouble, &analysis->result->test_case.note, analysis->arena, error);
}

/* Remarks may quote statements, and early dumps are the source in all but spelling. */
static void withhold_source(PassResult *result, Arena *arena)
{
	result->difference = NULL;
	result->test_case.note = "the sources are licensed";
	for (size_t i = 0; i < result->remark_count; i++)
		result->remarks[i].text = arena_keep(
			arena, pattern_replace(":[^:]*[=;\"(].*", result->remarks[i].text, ""));
}

static bool examine(Inquiry *inquiry, GError **error)
{
	const PassRequest *request = inquiry->request;
	Analysis *analysis = &inquiry->analysis;
	PassResult *result = analysis->result;
	GError *trouble = NULL;

	if (!analysis_run(analysis, &trouble) &&
	    !take_as_reason(trouble, &result->reason, analysis->arena, error))
		return false;
	if (request->pass_only)
		return true;
	describe_compilers(analysis);
	if (result->pass && !switches_try(analysis->compilers, analysis->function, result, error))
		return false;
	if (result->outcome == PASS_UNKNOWN || result->outcome == PASS_SAME_CODE)
		return true;
	if (inquiry->is_licensed)
		withhold_source(result, analysis->arena);
	return inquiry->is_licensed || !request->archive || make_test_case(inquiry, error);
}

bool passes_explain_file(const PassRequest *request, const char *file,
			 const char *const commands[PASS_SIDES], PassResult *result, Arena *arena,
			 GError **error)
{
	Inquiry inquiry = inquiry_start(request, result, arena);

	result->file = arena_keep(arena, g_filename_display_basename(file));
	for (PassSide side = 0; side < PASS_SIDES; side++) {
		Compiler *compiler = &inquiry.analysis.compilers[side];

		if (!settle(&inquiry, side, compiler, error) ||
		    !compiler_open(compiler, commands[side], file, error) ||
		    !(compiler->assembly = compiler_run(compiler, NULL, error)))
			return false;
	}
	return examine(&inquiry, error);
}

/* Returns whether a word had the old path in it. */
static bool move_words(const char *const **words, const char *from, const char *to, Arena *arena)
{
	const char **moved = words_join(arena, *words, NULL);
	bool found = false;

	for (const char **word = moved; *word; word++) {
		GString *text = g_string_new(*word);

		found |= g_string_replace(text, from, to, 0) > 0;
		*word = arena_keep(arena, g_string_free(text, false));
	}
	*words = moved;
	return found;
}

/* The next build replaces the prefix, so a compiler that lives there is used from a copy. */
static bool keep_compiler(const Inquiry *inquiry, PassSide side, const PassBuilt *built,
			  const Capture *capture, GError **error)
{
	const char *copy = scratch_path(inquiry, pass_side_words[side], "prefix");
	Arena *arena = inquiry->analysis.arena;
	bool is_needed = false;

	for (size_t i = 0; built->prefix && i < capture->count; i++) {
		Compiler *compiler = &capture->units[i].compiler;

		is_needed |= move_words(&compiler->program, built->visible_prefix, copy, arena);
		is_needed |= move_words(&compiler->options, built->visible_prefix, copy, arena);
	}
	return !is_needed || file_copy_tree(built->prefix, copy, error);
}

static bool defines(const Inquiry *inquiry, const Unit *unit)
{
	g_autoptr(GPtrArray) symbols =
		assembly_symbols(unit->compiler.assembly, inquiry->analysis.function);

	return symbols->len > 0 && (!inquiry->file || g_str_equal(inquiry->file, unit->file));
}

/* `files` are those of the newer side that define the function: the older may have inlined it. */
static bool capture_side(const Inquiry *inquiry, PassSide side, PassBuild *build, void *data,
			 GPtrArray *files, Capture *capture, GError **error)
{
	Arena *arena = inquiry->analysis.arena;
	const char *folder = scratch_path(inquiry, pass_side_words[side], "hook");
	const char *word = pass_side_words[side];
	const char *flags = capture_prepare(folder, inquiry->analysis.function,
					    (const char *const *)files->pdata, arena, error);
	PassBuilt built = {0};
	size_t count = 0;

	if (!flags || !build(side, flags, &built, data, error) ||
	    !capture_read(folder, capture, arena, error))
		return false;
	for (size_t i = 0; i < capture->count; i++) {
		const Unit *unit = &capture->units[i];

		if (defines(inquiry, unit) ||
		    (side == PASS_BEFORE &&
		     g_strv_contains((const char *const *)files->pdata, unit->file)))
			capture->units[count++] = *unit;
	}
	capture->count = count;
	for (size_t i = 0; side == PASS_AFTER && i < count; i++)
		g_ptr_array_insert(files, 0, (char *)capture->units[i].file);
	if (count > 0)
		return keep_compiler(inquiry, side, &built, capture, error);
	if (built.failure)
		return error_set(error, "the build %s the change failed with $BISECT_CFLAGS: %s",
				 word, built.failure);
	if (!capture->saw_compiler)
		return error_set(
			error,
			"the build %s the change made no C or C++ into assembly with "
			"$BISECT_CFLAGS (as with -flto, or a compiler that is not GCC or Clang)",
			word);
	return error_set(error,
			 "no file that was compiled with $BISECT_CFLAGS %s the change defines it "
			 "(as with a library's function, assembly or -flto)",
			 word);
}

/* A file may be compiled more than once, and a function may move to another. */
static const Unit *find_counterpart(const Inquiry *inquiry, const Capture captures[], size_t index)
{
	const Capture *before = &captures[PASS_BEFORE], *after = &captures[PASS_AFTER];
	const char *file = after->units[index].file;
	const Unit *same = NULL, *defining = NULL;
	size_t earlier = 0, seen = 0;

	for (size_t i = 0; i < index; i++)
		earlier += g_str_equal(after->units[i].file, file);
	for (size_t i = 0; i < before->count; i++) {
		const Unit *unit = &before->units[i];

		if (g_str_equal(unit->file, file) && seen++ <= earlier)
			same = unit;
		if (!defining && defines(inquiry, unit))
			defining = unit;
	}
	return same && (!defining || defines(inquiry, same)) ? same
	       : defining                                    ? defining
							     : before->units;
}

/* All that follows rests on this: apart from its build, the file gives the build's code. */
static bool adopt(Inquiry *inquiry, PassSide side, const Unit *unit, GError **error)
{
	Compiler *compiler = &inquiry->analysis.compilers[side];
	Arena *arena = inquiry->analysis.arena;
	const char *const *options = unit->compiler.options;
	const char **plain = words_join(arena, options, NULL);
	size_t count = 0;

	inquiry->is_licensed |= unit->is_spec;
	for (const char *const *word = options; *word; word++)
		if (!g_str_has_prefix(*word, "-g"))
			plain[count++] = *word;
	plain[count] = NULL;

	/* Debug information clutters dumps and assembly, and is not meant to change code. */
	const char *const *const choices[] = {plain, options};
	for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
		*compiler = unit->compiler;
		compiler->options = choices[i];
		if (!settle(inquiry, side, compiler, error))
			return false;
		compiler->assembly = compiler_run(compiler, NULL, error);
		if (!compiler->assembly)
			return error_prefix(
				error, "%s does not compile apart from its build %s the change",
				unit->file, pass_side_words[side]);
		if (assembly_same(compiler->assembly, unit->compiler.assembly,
				  inquiry->analysis.function))
			return true;
	}
	return error_set(
		error,
		"apart from its build %s the change, %s gives other code; the compiler must "
		"be installed in $BISECT_PREFIX, and work when that is moved",
		pass_side_words[side], unit->file);
}

static bool take_from_builds(Inquiry *inquiry, PassBuild *build, void *data, GError **error)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new();
	Capture captures[PASS_SIDES] = {0};
	const Unit *before = NULL, *after = NULL;

	g_ptr_array_add(files, NULL);
	if (!capture_side(inquiry, PASS_AFTER, build, data, files, &captures[PASS_AFTER], error) ||
	    !capture_side(inquiry, PASS_BEFORE, build, data, files, &captures[PASS_BEFORE], error))
		return false;

	/* Each file that uses a C++ inline function has a copy. The first that changed will do. */
	size_t index = 0;
	do {
		after = &captures[PASS_AFTER].units[index];
		before = find_counterpart(inquiry, captures, index);
	} while (++index < captures[PASS_AFTER].count &&
		 assembly_same(before->compiler.assembly, after->compiler.assembly,
			       inquiry->analysis.function));
	inquiry->analysis.result->file = arena_line(inquiry->analysis.arena, after->file);
	return adopt(inquiry, PASS_BEFORE, before, error) &&
	       adopt(inquiry, PASS_AFTER, after, error);
}

bool passes_explain(const PassRequest *request, PassBuild *build, void *data, PassResult *result,
		    Arena *arena, GError **error)
{
	Inquiry inquiry = inquiry_start(request, result, arena);
	GError *trouble = NULL;

	return take_from_builds(&inquiry, build, data, &trouble)
		       ? examine(&inquiry, error)
		       : take_as_reason(trouble, &result->reason, arena, error);
}
