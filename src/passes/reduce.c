#include "passes/reduce.h"

#include "passes/files.h"
#include "passes/pattern.h"
#include "passes/remarks.h"
#include "sys/file.h"
#include "sys/process.h"
#include "sys/text.h"

enum { LARGEST_SOURCE = 256 << 20, CHECK_SECONDS = 600 };

#define CHECK "./check.sh"

/* Keeps a reducer from making a program that no maintainer would look at. */
#define STRICT                                                                                     \
	"-Werror=implicit-int", "-Werror=implicit-function-declaration", "-Werror=return-type",    \
		"-Werror=int-conversion", "-Werror=incompatible-pointer-types",                    \
		"-Werror=uninitialized"

typedef struct {
	const Analysis *analysis;
	Arena *arena;
	const char *program, *folder, *name;
	const char *const *env;
} Reduction;

char *reduce_signature(const PassResult *result)
{
	static const char *const ran[] = {"", " before", " after"};
	bool has_remark = result->remark_count && result->remarks[0].kind == REMARK_OPTIMIZED;
	g_autofree char *gist = has_remark ? remarks_gist(&result->remarks[0]) : NULL;

	return g_strdup_printf("%s%s%s%s", result->pass ? result->pass : "", ran[result->ran],
			       gist ? " " : "", gist ? gist : "");
}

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
	g_autofree char *signature = reduce_signature(analysis->result);
	g_autoptr(GString) script = g_string_new("#!/bin/sh\n");
	Arena *arena = reduction->arena;

	g_string_append_printf(script, "file=${1:-%s}\n", reduction->name);
	if (strict)
		g_string_append_printf(script, "%s %s -S -o /dev/null \"$file\" || exit\n", after,
				       words_quote(arena, WORDS(STRICT)));
	g_string_append_printf(
		script, "exec %s \"$file\" %s\n",
		words_quote(arena, WORDS(reduction->program, "passes", "--before",
					 command_line(&analysis->compilers[PASS_BEFORE]), "--after",
					 after, "--expect", signature, "--")),
		words_quote(arena, WORDS(analysis->function)));
	return files_write(reduction->folder, CHECK, script->str, error);
}

static bool run(const Reduction *reduction, const char *const *argv, double seconds,
		CommandResult *result, GError **error)
{
	const Command command = {
		.argv = argv,
		.folder = reduction->folder,
		.env = reduction->env,
		.log_path = arena_printf(reduction->arena, "%s/log", reduction->folder),
		.time_limit = seconds};

	return command_run(&command, result, error);
}

static bool check(const Reduction *reduction, bool *holds, GError **error)
{
	g_auto(CommandResult) result = {0};
	bool ran = run(reduction, WORDS(CHECK), CHECK_SECONDS, &result, error);

	*holds = ran && command_succeeded(&result);
	return ran;
}

static bool is_installed(const char *program)
{
	g_autofree char *path = g_find_program_in_path(program);

	return path != NULL;
}

static char *read_clean(const char *path, GError **error)
{
	g_autofree char *text = file_read(path, LARGEST_SOURCE, NULL, error);

	return text ? ir_clean(IR_SOURCE, text) : NULL;
}

static bool write_start(const Reduction *reduction, bool as_ir, GError **error)
{
	const Compiler *compiler = &reduction->analysis->compilers[PASS_BEFORE];
	g_autofree char *source = as_ir ? NULL : read_clean(compiler->source, error);
	const char *text =
		as_ir ? compiler_run(compiler,
				     WORDS("-emit-llvm", "-Xclang", "-disable-llvm-passes"), error)
		      : source;

	return text && files_write(reduction->folder, reduction->name, text, error);
}

static const char *const *reducer_command(const Reduction *reduction, bool as_ir)
{
	Arena *arena = reduction->arena;
	const char *name = reduction->name;
	const char *jobs = arena_printf(arena, "%u", MAX(1, g_get_num_processors() / 2));

	return words_join(
		arena,
		as_ir ? WORDS("llvm-reduce", "--test=" CHECK, "--in-place", name)
		      : WORDS("cvise", "--tidy", "--skip-key-off", "--n", jobs, CHECK, name),
		NULL);
}

static bool reduce(const Reduction *reduction, bool as_ir, double seconds, const char **path,
		   GError **error)
{
	PassTestCase *test_case = &reduction->analysis->result->test_case;
	const char *const *argv = reducer_command(reduction, as_ir);
	const char *file =
		arena_printf(reduction->arena, "%s/%s", reduction->folder, reduction->name);
	g_auto(CommandResult) result = {0};
	bool holds = false;

	if (!write_start(reduction, as_ir, error))
		return false;
	/* Old code may not bear the strict check to begin with. */
	for (int strict = !as_ir; strict >= 0 && !holds; strict--)
		if (!write_check(reduction, strict, error) || !check(reduction, &holds, error))
			return false;
	if (!holds) {
		test_case->note = as_ir ? "the difference does not show when both compilers start "
					  "from one IR, and C-Vise is not installed"
					: "the difference does not show without line markers";
		return true;
	}

	uint64_t size = file_tree_size(file);
	if (!run(reduction, argv, seconds, &result, error))
		return false;

	/* It may have been stopped as it wrote. */
	g_autofree char *text = read_clean(file, error);
	if (!text || !files_write(reduction->folder, reduction->name, text, error) ||
	    !check(reduction, &holds, error))
		return false;
	if (!command_succeeded(&result)) {
		g_autofree char *end = command_describe_end(&result);

		test_case->note = arena_printf(reduction->arena, "%s %s", argv[0], end);
	}
	if (holds && strlen(text) < size) {
		test_case->reducer = as_ir ? "llvm-reduce" : "C-Vise";
		*path = file;
	}
	return true;
}

bool reduce_source(const Analysis *analysis, const char *program, const char *folder,
		   double seconds, const char **path, GError **error)
{
	const Compiler *compiler = &analysis->compilers[PASS_BEFORE];
	PassResult *result = analysis->result;
	Arena *arena = analysis->arena;
	bool as_ir = g_str_equal(compiler_suffix(compiler), ".ll") || !is_installed("cvise");

	result->test_case.note =
		seconds <= 0                    ? "no time is allowed for that"
		: result->source_differs        ? "the two sources differ"
		: result->outcome != PASS_FOUND ? "there is no pass whose difference could be kept"
		: as_ir && compiler->family == FAMILY_GCC ? "C-Vise is not installed"
		: as_ir && !is_installed("llvm-reduce")
			? "neither C-Vise nor llvm-reduce is installed"
			: NULL;
	if (result->test_case.note)
		return true;

	/* A reducer that is stopped leaves its files. C-Vise needs a short path, for a socket. */
	g_autofree char *temporary = g_dir_make_tmp("bisect-XXXXXX", error);
	if (!temporary)
		return false;

	const Reduction reduction = {
		analysis,
		arena,
		program,
		folder,
		arena_printf(arena, "reduced%s", as_ir ? ".ll" : compiler_suffix(compiler)),
		words_join(arena, compiler->env,
			   WORDS(arena_printf(arena, "TMPDIR=%s", temporary)))};
	bool ok =
		file_make_folder(folder, error) && reduce(&reduction, as_ir, seconds, path, error);
	file_remove_tree(temporary, NULL);
	return ok;
}
