#include "passes/test_case.h"

#include "passes/assembly.h"
#include "passes/files.h"
#include "passes/pattern.h"
#include "sys/archive.h"
#include "sys/file.h"

enum { SHOWN_LINES = 60, SHOWN_BYTES = 4000 };

typedef struct {
	const Analysis *analysis;
	Arena *arena;
	const char *folder;
	GString *contents; /* for the README */
} Packer;

const char *test_case_source(const Analysis *analysis, PassSide side)
{
	return arena_printf(analysis->arena, "%s%s",
			    analysis->result->source_differs ? pass_side_words[side] : "case",
			    compiler_suffix(&analysis->compilers[side]));
}

static bool add(const Packer *packer, const char *name, const char *text, const char *what,
		GError **error)
{
	g_string_append_printf(packer->contents, "  %-20s%s\n", name, what);
	return text && files_write(packer->folder, name, text, error);
}

static bool add_side(const Packer *packer, PassSide side, GError **error)
{
	const Compiler *compiler = &packer->analysis->compilers[side];
	PassResult *result = packer->analysis->result;

	if (side == PASS_BEFORE || result->source_differs) {
		g_autofree char *source = files_read(compiler->source, error);

		if (!add(packer, test_case_source(packer->analysis, side), source,
			 "the function's file, preprocessed", error))
			return false;
		result->test_case.lines = count_lines(source);
	}
	return add(packer, arena_printf(packer->arena, "%s.s", pass_side_words[side]),
		   compiler->assembly,
		   arena_printf(packer->arena, "its assembly %s the change", pass_side_words[side]),
		   error);
}

static bool add_reduced(const Packer *packer, const char *path, GError **error)
{
	PassTestCase *test_case = &packer->analysis->result->test_case;
	g_autofree char *text = files_read(path, error);

	if (!add(packer, strrchr(path, '/') + 1, text, "reduced, with the same difference", error))
		return false;
	test_case->reduced_lines = count_lines(text);
	if (test_case->reduced_lines <= SHOWN_LINES && strlen(text) <= SHOWN_BYTES)
		test_case->reduced = arena_text(packer->arena, text);
	for (PassSide side = 0; side < PASS_SIDES; side++) {
		Compiler compiler = packer->analysis->compilers[side];

		compiler.source = path;
		if (!add(packer, arena_printf(packer->arena, "reduced-%s.s", pass_side_words[side]),
			 compiler_run(&compiler, NULL, error),
			 arena_printf(packer->arena, "its assembly %s the change",
				      pass_side_words[side]),
			 error))
			return false;
	}
	return true;
}

/* Clang cannot stop before a pass of its back end that works on LLVM IR, but can print there. */
static const char *print_before(const Compiler *compiler, const char *function, const char *pass,
				GError **error)
{
	Arena *arena = compiler->arena;
	g_autoptr(GPtrArray) symbols = assembly_symbols(compiler->assembly, function);
	const char *const *options =
		ARGUMENTS("-fno-discard-value-names", "-mllvm", "-print-module-scope", "-mllvm",
			  arena_printf(arena, "-print-before=%s", pass), "-mllvm",
			  arena_printf(arena, "-filter-print-funcs=%s", (char *)symbols->pdata[0]));
	g_autofree char *log = compiler_run(compiler, options, error)
				       ? compiler_read(compiler, COMPILER_LOG, error)
				       : NULL;
	const char *start = log ? strstr(log, "; ModuleID") : NULL;

	if (log && !start)
		error_set(error, "it printed no module");
	if (!start)
		return NULL;

	const char *end = strstr(start, "*** IR Dump ");
	return arena_keep(arena, end ? g_strndup(start, end - start) : g_strdup(start));
}

static const char *take_pass_input(const Analysis *analysis, const Compiler *compiler,
				   GError **error)
{
	const Step *step = analysis->parting.step;
	Arena *arena = analysis->arena;

	if (step->kind == IR_MACHINE)
		return compiler_run(compiler,
				    ARGUMENTS("-mllvm", arena_printf(arena, "-stop-before=%s,%u",
								     step->pass, step->instance)),
				    error);
	if (step->is_back_end)
		return print_before(compiler, analysis->function, step->pass, error);
	return compiler_run(compiler,
			    ARGUMENTS("-fno-discard-value-names", "-emit-llvm", "-mllvm",
				      arena_printf(arena, "-opt-bisect-limit=%u",
						   step->time - step->is_numbered)),
			    error);
}

/* The whole module, from the side that ran the pass. */
static bool add_pass_input(const Packer *packer, GError **error)
{
	const Analysis *analysis = packer->analysis;
	const Step *step = analysis->parting.step;
	const Compiler *compiler =
		&analysis->compilers[analysis->result->ran == PASS_RAN_BEFORE ? PASS_BEFORE
									      : PASS_AFTER];
	g_autoptr(GError) trouble = NULL;

	if (analysis->result->outcome != PASS_FOUND || compiler->family != FAMILY_CLANG)
		return true;

	const char *text = take_pass_input(analysis, compiler, &trouble);
	if (text)
		return add(packer, step->kind == IR_MACHINE ? "pass-input.mir" : "pass-input.ll",
			   text,
			   arena_printf(packer->arena, "the module just before %s", step->pass),
			   error);
	if (error_is(trouble, ERROR_FAILED)) {
		g_string_append_printf(packer->contents, "  (Clang could not stop before %s: %s)\n",
				       step->pass, trouble->message);
		return true;
	}
	g_propagate_error(error, g_steal_pointer(&trouble));
	return false;
}

/* A pattern for awk: the function's symbols, without their clones' suffixes. */
static const char *list_symbols(const Analysis *analysis)
{
	g_autoptr(GPtrArray) symbols =
		assembly_symbols(analysis->compilers[PASS_AFTER].assembly, analysis->function);

	g_ptr_array_add(symbols, NULL);
	g_autofree char *all = g_strjoinv("|", (char **)symbols->pdata);
	return arena_keep(analysis->arena, pattern_replace("\\.[^|]*", all, ""));
}

static const char *make_settings(const Analysis *analysis, const char *reduced)
{
	Arena *arena = analysis->arena;
	GString *text = g_string_new(NULL);

	g_string_printf(text, "symbols=%s\n",
			words_quote(arena, ARGUMENTS(list_symbols(analysis))));
	for (PassSide side = 0; side < PASS_SIDES; side++) {
		const char *word = pass_side_words[side], *full = test_case_source(analysis, side);

		g_string_append_printf(text,
				       "\nfull_%s() { echo %s; }\nsmall_%s() { echo %s; }\n"
				       "compile_%s() {\n\tsource=$1 output=$2\n\tshift 2\n"
				       "\t\"$@\" %s -w -S \"$source\" -o \"$output\"\n}\n",
				       word, full, word, reduced ? strrchr(reduced, '/') + 1 : full,
				       word, words_quote(arena, analysis->compilers[side].options));
	}
	return arena_keep(arena, g_string_free(text, false));
}

static const char *make_readme(const Packer *packer)
{
	const PassResult *result = packer->analysis->result;
	const PassCompiler *sides[] = {&result->before, &result->after};
	GString *text = g_string_new(NULL);

	g_string_printf(text, "The code of %s, in %s, differs between two compilations.\n",
			packer->analysis->function, result->file);
	if (result->pass)
		g_string_append_printf(text,
				       "The versions of %s part at the %s pass %s (see %s).\n",
				       result->callee ? result->callee : "the function",
				       result->stage, result->pass, result->dump_option);
	g_string_append(text, "This is a difference in code. Nothing here was run or timed.\n");
	for (PassSide side = 0; side < PASS_SIDES; side++)
		g_string_append_printf(text, "\n%s: %s\n  %s\n", pass_side_words[side],
				       sides[side]->version ? sides[side]->version : "",
				       sides[side]->command);
	g_string_append_printf(
		text, "\nTo see it:\n  sh run.sh COMPILER_BEFORE COMPILER_AFTER [full]\n\n%s",
		packer->contents->str);
	return arena_keep(packer->arena, g_string_free(text, false));
}

bool test_case_write(const Analysis *analysis, const char *reduced, GError **error)
{
	const char *folder = analysis_path(analysis, "test-case", NULL);
	g_autoptr(GString) contents = g_string_new(NULL);
	const Packer packer = {analysis, analysis->arena, folder, contents};

	if (!file_make_folder(folder, error) || !add_side(&packer, PASS_BEFORE, error) ||
	    !add_side(&packer, PASS_AFTER, error) ||
	    !add(&packer, "difference.diff", analysis->difference, "where the versions part",
		 error) ||
	    !add_pass_input(&packer, error) || (reduced && !add_reduced(&packer, reduced, error)) ||
	    !files_write(folder, "settings.sh", make_settings(analysis, reduced), error) ||
	    !files_write(folder, "run.sh", files_embedded("run.sh"), error) ||
	    !files_write(folder, "README", make_readme(&packer), error))
		return false;

	g_auto(GStrv) names = file_list(folder, error);
	analysis->result->test_case.exists =
		names && archive_pack(analysis->request->archive, "test-case", folder,
				      (const char *const *)names, error);
	return analysis->result->test_case.exists;
}
