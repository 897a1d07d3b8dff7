#include "passes/passes.h"

#include "code/name.h"
#include "passes/builds.h"
#include "passes/pattern.h"
#include "passes/reduce.h"
#include "passes/switches.h"
#include "passes/test_case.h"

static Analysis analysis_start(const PassRequest *request, PassResult *result, Arena *arena)
{
	g_autofree char *file = pattern_find(" \\[([^]\\s]+)]$", request->function);
	g_autofree char *name = pattern_replace(" \\[[^]\\s]+]$", request->function, "");
	const char *function = arena_keep(arena, name_canonical(name));

	*result = (PassResult){.function = arena_text(arena, request->function)};
	return (Analysis){request,
			  arena,
			  .function = function,
			  .file = file ? arena_keep(arena, g_path_get_basename(file)) : NULL,
			  .is_licensed = request->is_licensed,
			  .result = result};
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
		const char **words = words_join(arena, ARGUMENTS(compiler_name(&sides[side])),
						sides[side].options);

		words = words_join(arena, words, ARGUMENTS("-S", test_case_source(analysis, side)));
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

static bool make_test_case(const Analysis *analysis, GError **error)
{
	const char *reduced = NULL;
	GError *trouble = NULL;

	if (reduce_source(analysis, &reduced, &trouble) &&
	    test_case_write(analysis, reduced, &trouble))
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

static bool examine(Analysis *analysis, GError **error)
{
	const PassRequest *request = analysis->request;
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
	if (analysis->is_licensed)
		withhold_source(result, analysis->arena);
	return analysis->is_licensed || !request->archive || make_test_case(analysis, error);
}

bool passes_explain_file(const PassRequest *request, const char *file,
			 const char *const commands[PASS_SIDES], PassResult *result, Arena *arena,
			 GError **error)
{
	Analysis analysis = analysis_start(request, result, arena);

	result->file = arena_keep(arena, g_filename_display_basename(file));
	for (PassSide side = 0; side < PASS_SIDES; side++) {
		Compiler *compiler = &analysis.compilers[side];

		if (!analysis_place_compiler(&analysis, side, error) ||
		    !compiler_open(compiler, commands[side], file, error) ||
		    !(compiler->assembly = compiler_run(compiler, NULL, error)))
			return false;
	}
	return examine(&analysis, error);
}

bool passes_explain(const PassRequest *request, PassBuild *build, void *data, PassResult *result,
		    Arena *arena, GError **error)
{
	Analysis analysis = analysis_start(request, result, arena);
	GError *trouble = NULL;

	return builds_take_compilers(&analysis, build, data, &trouble)
		       ? examine(&analysis, error)
		       : take_as_reason(trouble, &result->reason, arena, error);
}
