#include "passes/builds.h"

#include "passes/assembly.h"
#include "passes/capture.h"
#include "sys/file.h"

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
static bool keep_compiler(const Analysis *analysis, PassSide side, const PassBuilt *built,
			  const Capture *capture, GError **error)
{
	const char *copy = analysis_path(analysis, pass_side_words[side], "prefix");
	Arena *arena = analysis->arena;
	bool is_needed = false;

	for (size_t i = 0; built->prefix && i < capture->count; i++) {
		Compiler *compiler = &capture->units[i].compiler;

		is_needed |= move_words(&compiler->program, built->visible_prefix, copy, arena);
		is_needed |= move_words(&compiler->options, built->visible_prefix, copy, arena);
	}
	return !is_needed || file_copy_tree(built->prefix, copy, error);
}

static bool defines(const Analysis *analysis, const Unit *unit)
{
	g_autoptr(GPtrArray) symbols =
		assembly_symbols(unit->compiler.assembly, analysis->function);

	return symbols->len > 0 && (!analysis->file || g_str_equal(analysis->file, unit->file));
}

/* `files` are those of the newer side that define the function: the older may have inlined it. */
static bool capture_side(const Analysis *analysis, PassSide side, PassBuild *build, void *data,
			 GPtrArray *files, Capture *capture, GError **error)
{
	Arena *arena = analysis->arena;
	const char *folder = analysis_path(analysis, pass_side_words[side], "hook");
	const char *word = pass_side_words[side];
	const char *flags = capture_prepare(folder, analysis->function,
					    (const char *const *)files->pdata, arena, error);
	PassBuilt built = {0};
	size_t count = 0;

	if (!flags || !build(side, flags, &built, data, error) ||
	    !capture_read(folder, capture, arena, error))
		return false;
	for (size_t i = 0; i < capture->count; i++) {
		const Unit *unit = &capture->units[i];

		if (defines(analysis, unit) ||
		    (side == PASS_BEFORE &&
		     g_strv_contains((const char *const *)files->pdata, unit->file)))
			capture->units[count++] = *unit;
	}
	capture->count = count;
	for (size_t i = 0; side == PASS_AFTER && i < count; i++)
		g_ptr_array_insert(files, 0, (char *)capture->units[i].file);
	if (count > 0)
		return keep_compiler(analysis, side, &built, capture, error);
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
static const Unit *find_counterpart(const Analysis *analysis, const Capture captures[],
				    size_t index)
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
		if (!defining && defines(analysis, unit))
			defining = unit;
	}
	return same && (!defining || defines(analysis, same)) ? same
	       : defining                                     ? defining
							      : before->units;
}

/* All that follows rests on this: apart from its build, the file gives the build's code. */
static bool adopt(Analysis *analysis, PassSide side, const Unit *unit, GError **error)
{
	Compiler *compiler = &analysis->compilers[side];
	/* Debug information clutters dumps and assembly, and is not meant to change code. */
	const char *const *const choices[] = {compiler_options_but_debug(&unit->compiler),
					      unit->compiler.options};

	analysis->is_licensed |= unit->is_spec;
	for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
		*compiler = unit->compiler;
		compiler->options = choices[i];
		if (!analysis_place_compiler(analysis, side, error))
			return false;
		compiler->assembly = compiler_run(compiler, NULL, error);
		if (!compiler->assembly)
			return error_prefix(
				error, "%s does not compile apart from its build %s the change",
				unit->file, pass_side_words[side]);
		if (assembly_same(compiler->assembly, unit->compiler.assembly, analysis->function))
			return true;
	}
	return error_set(
		error,
		"apart from its build %s the change, %s gives other code; the compiler must "
		"be installed in $BISECT_PREFIX, and work when that is moved",
		pass_side_words[side], unit->file);
}

bool builds_take_compilers(Analysis *analysis, PassBuild *build, void *data, GError **error)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new();
	Capture captures[PASS_SIDES] = {0};
	const Unit *before = NULL, *after = NULL;

	g_ptr_array_add(files, NULL);
	if (!capture_side(analysis, PASS_AFTER, build, data, files, &captures[PASS_AFTER], error) ||
	    !capture_side(analysis, PASS_BEFORE, build, data, files, &captures[PASS_BEFORE], error))
		return false;

	/* Each file that uses a C++ inline function has a copy. The first that changed will do. */
	size_t index = 0;
	do {
		after = &captures[PASS_AFTER].units[index];
		before = find_counterpart(analysis, captures, index);
	} while (++index < captures[PASS_AFTER].count &&
		 assembly_same(before->compiler.assembly, after->compiler.assembly,
			       analysis->function));
	analysis->result->file = arena_line(analysis->arena, after->file);
	return adopt(analysis, PASS_BEFORE, before, error) &&
	       adopt(analysis, PASS_AFTER, after, error);
}
