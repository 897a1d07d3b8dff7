#include "passes/reduce.h"

#include "passes/assembly.h"
#include "passes/files.h"
#include "passes/pattern.h"
#include "passes/prune.h"
#include "sys/file.h"
#include "sys/process.h"

#include <unistd.h>

enum { CHECK_SECONDS = 600 };

/* Lines. What fits on a screen reads better with its own names and shape than reduced further. */
enum { SMALL_ENOUGH = 30 };

#define CHECK "./check.sh"

/* Keeps a reducer from making a program that no maintainer would look at. */
#define STRICT                                                                                     \
	"-Werror=implicit-int", "-Werror=implicit-function-declaration", "-Werror=return-type",    \
		"-Werror=int-conversion", "-Werror=incompatible-pointer-types",                    \
		"-Werror=uninitialized"

typedef struct {
	const Analysis *analysis;
	Arena *arena;
	const char *folder, *name;
	const char *temporary; /* TMPDIR=... */
} Reduction;

static const char *command_line(const Compiler *compiler)
{
	return words_quote(compiler->arena,
			   words_join(compiler->arena, compiler->program, compiler->options));
}

/* C-Vise has the attempt in the current folder; llvm-reduce names it. */
static bool write_check(const Reduction *reduction, bool strict, GError **error)
{
	const Analysis *analysis = reduction->analysis;
	const char *after = command_line(&analysis->compilers[PASS_AFTER]);
	g_autofree char *signature = pass_signature(analysis->result);
	g_autoptr(GString) script = g_string_new("#!/bin/sh\n");
	Arena *arena = reduction->arena;
	/* This very program, even if it has been replaced on disk. */
	const char *program = arena_printf(arena, "/proc/%d/exe", (int)getpid());

	g_string_append_printf(script, "file=${1:-%s}\n", reduction->name);
	if (strict)
		g_string_append_printf(script, "%s %s -S -o /dev/null \"$file\" || exit\n", after,
				       words_quote(arena, ARGUMENTS(STRICT)));
	g_string_append_printf(
		script, "exec %s \"$file\" %s\n",
		words_quote(arena, ARGUMENTS(program, "passes", "--before",
					     command_line(&analysis->compilers[PASS_BEFORE]),
					     "--after", after, "--expect", signature, "--")),
		words_quote(arena, ARGUMENTS(analysis->function)));
	return files_write(reduction->folder, CHECK, script->str, error);
}

static bool run(const Reduction *reduction, const char *const *argv, double seconds,
		CommandResult *result, GError **error)
{
	const Command command = {
		.argv = argv,
		.folder = reduction->folder,
		.env = ARGUMENTS(reduction->temporary),
		.log_path = arena_printf(reduction->arena, "%s/log", reduction->folder),
		.time_limit = seconds};

	return command_run(&command, result, error);
}

static bool check(const Reduction *reduction, bool *holds, GError **error)
{
	g_auto(CommandResult) result = {0};
	bool ran = run(reduction, ARGUMENTS(CHECK), CHECK_SECONDS, &result, error);

	*holds = ran && command_succeeded(&result);
	return ran;
}

static bool is_installed(const char *program)
{
	g_autofree char *path = g_find_program_in_path(program);

	return path != NULL;
}

static char *file_path(const Reduction *reduction)
{
	return arena_printf(reduction->arena, "%s/%s", reduction->folder, reduction->name);
}

/* Leaves the text in the folder, with a check that it passes if any does. */
static bool try_text(const Reduction *reduction, const char *text, bool *holds, GError **error)
{
	*holds = false;
	if (!files_write(reduction->folder, reduction->name, text, error))
		return false;
	/* Old code may not bear the strict check to begin with. */
	for (int strict = 1; strict >= 0 && !*holds; strict--)
		if (!write_check(reduction, strict, error) || !check(reduction, holds, error))
			return false;
	return true;
}

/* Sets `best` to the least that shows the difference: the function, its callers too, or all. */
static bool prune(const Reduction *reduction, const char *source, const char **best, GError **error)
{
	g_autofree char *identifier = function_identifier(reduction->analysis->function);
	const char *attempts[] = {
		arena_keep(reduction->arena, prune_source(source, identifier, false)),
		arena_keep(reduction->arena, prune_source(source, identifier, true)), source};
	bool holds = false;

	for (size_t i = 0; i < G_N_ELEMENTS(attempts) && !holds; i++) {
		if (!try_text(reduction, attempts[i], &holds, error))
			return false;
		*best = holds ? attempts[i] : NULL;
	}
	return true;
}

/* Sets `best` to what the reducer made of the file in the folder, if that is better. */
static bool run_reducer(const Reduction *reduction, const char *const *argv, const char **best,
			GError **error)
{
	PassTestCase *test_case = &reduction->analysis->result->test_case;
	uint64_t size = file_tree_size(file_path(reduction));
	g_auto(CommandResult) result = {0};
	bool holds;

	if (!run(reduction, argv, reduction->analysis->request->reduce_seconds, &result, error))
		return false;
	if (!command_succeeded(&result)) {
		g_autofree char *end = command_describe_end(&result);

		test_case->note = arena_printf(reduction->arena, "%s %s", argv[0], end);
	}

	/* It may have been stopped as it wrote. */
	g_autofree char *text = files_read_source(file_path(reduction), error);
	if (!text || !try_text(reduction, text, &holds, error))
		return false;
	if (holds && strlen(text) < size) {
		test_case->reducer = argv[0];
		*best = arena_keep(reduction->arena, g_steal_pointer(&text));
	}
	return true;
}

static bool run_cvise(const Reduction *reduction, const char **best, GError **error)
{
	const char *jobs = arena_printf(reduction->arena, "%u", MAX(1, g_get_num_processors() / 2));

	return run_reducer(
		reduction,
		ARGUMENTS("cvise", "--tidy", "--skip-key-off", "--n", jobs, CHECK, reduction->name),
		best, error);
}

/* Both compilers then start from the older one's IR. Renames the file if that leads anywhere. */
static bool run_llvm_reduce(Reduction *reduction, const char **best, GError **error)
{
	Compiler compiler = reduction->analysis->compilers[PASS_BEFORE];
	PassTestCase *test_case = &reduction->analysis->result->test_case;
	Reduction of_ir = *reduction;
	bool holds;

	compiler.source = file_path(reduction);
	of_ir.name = "reduced.ll";

	const char *ir = compiler_run(
		&compiler, ARGUMENTS("-emit-llvm", "-Xclang", "-disable-llvm-passes"), error);
	if (!ir || !try_text(&of_ir, ir, &holds, error))
		return false;
	if (!holds) {
		test_case->note = "C-Vise is not installed, and llvm-reduce cannot serve: the "
				  "difference does not show when both compilers start from one IR";
		return true;
	}

	const char *earlier = *best;
	if (!run_reducer(&of_ir,
			 ARGUMENTS("llvm-reduce", "--test", CHECK, "--in-place", of_ir.name), best,
			 error))
		return false;
	if (count_lines(*best) < count_lines(earlier)) {
		reduction->name = of_ir.name;
		return true;
	}
	*best = earlier;
	test_case->reducer = NULL;
	if (!test_case->note)
		test_case->note =
			"C-Vise is not installed, and the IR that llvm-reduce left is no shorter";
	return true;
}

static bool reduce(Reduction *reduction, const char **path, GError **error)
{
	const Compiler *compiler = &reduction->analysis->compilers[PASS_BEFORE];
	PassTestCase *test_case = &reduction->analysis->result->test_case;
	g_autofree char *source = files_read_source(compiler->source, error);
	bool is_ir = g_str_has_suffix(reduction->name, ".ll"), ok = true;
	const char *best = NULL;

	if (!source || !prune(reduction, source, &best, error))
		return false;
	if (!best)
		test_case->note = "the difference does not show without line markers";
	else if (count_lines(best) <= SMALL_ENOUGH)
		test_case->note = NULL;
	else if (!is_ir && is_installed("cvise"))
		ok = run_cvise(reduction, &best, error);
	else if (compiler->family == FAMILY_CLANG && is_installed("llvm-reduce"))
		ok = run_llvm_reduce(reduction, &best, error);
	else
		test_case->note = "C-Vise is not installed";
	if (!ok || !best || best == source)
		return ok;
	*path = file_path(reduction);
	return files_write(reduction->folder, reduction->name, best, error);
}

bool reduce_source(const Analysis *analysis, const char **path, GError **error)
{
	PassResult *result = analysis->result;
	Arena *arena = analysis->arena;

	result->test_case.note = analysis->request->reduce_seconds <= 0 ? "that was not asked for"
				 : result->source_differs               ? "the two sources differ"
				 : !result->pass ? "there is no pass whose difference could be kept"
						 : NULL;
	if (result->test_case.note)
		return true;

	/* A reducer that is stopped leaves its files. C-Vise needs a short path, for a socket. */
	g_autofree char *temporary = g_dir_make_tmp("bisect-XXXXXX", error);
	if (!temporary)
		return false;

	Reduction reduction = {analysis, arena, analysis_path(analysis, "reduce", NULL),
			       arena_printf(arena, "reduced%s",
					    compiler_suffix(&analysis->compilers[PASS_BEFORE])),
			       arena_printf(arena, "TMPDIR=%s", temporary)};
	bool ok = file_make_folder(reduction.folder, error) && reduce(&reduction, path, error);
	file_remove_tree(temporary, NULL);
	return ok;
}
