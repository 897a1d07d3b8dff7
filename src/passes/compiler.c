#include "passes/compiler.h"

#include "passes/files.h"
#include "passes/pattern.h"
#include "sys/file.h"
#include "sys/process.h"
#include "sys/text.h"

enum { TIME_LIMIT = 600, QUOTED_LENGTH = 300 };

/* Options that are followed by a value. */
#define TAKES_VALUE                                                                                \
	"^-(o|x|[IDULlBuTzeA]|M[FTQJ]|i(nclude(-pch)?|macros|system|quote|dirafter|sysroot|"       \
	"(with)?prefix(before)?|multi(lib|arch))|dump(dir|base(-ext)?)|X\\w+|mllvm|target|"        \
	"-param|-sysroot|resource-dir|wrapper)$"

/* For the preprocessor, the assembler or the linker; warnings; and files that are written. */
#define IRRELEVANT                                                                                 \
	"^-([oxIDULlMWiTzA]|[cSEvwsu]$|e$|pipe|-?save-temps|dump|X(linker|assembler|preproc)|"     \
	"static|shared|r?dynamic|(no-)?pie$|no(std|start|default)|pedantic|-sysroot|"              \
	"-gcc-toolchain|-gcc-install|-driver-mode|-?(stdlib|rtlib|unwindlib)=|-ld-path|Q|"         \
	"f(use-ld|dump-|opt-info|save-optimization|optimization-record|diagnostics-|"              \
	"(no-)?integrated-as|(file|debug|macro)-prefix-map))"

#define FINDS_PARTS "^-(B|-?specs=|resource-dir)"

const char **words_join(Arena *arena, const char *const *first, const char *const *second)
{
	unsigned one = first ? g_strv_length((char **)first) : 0;
	unsigned two = second ? g_strv_length((char **)second) : 0;
	const char **words = arena_array(arena, const char *, one + two);

	for (unsigned i = 0; i < one + two; i++)
		words[i] = i < one ? first[i] : second[i - one];
	return words;
}

const char *words_quote(Arena *arena, const char *const *words)
{
	GString *line = g_string_new(NULL);

	for (; *words; words++) {
		bool is_plain = pattern_matches("\\A-[\\w=,.+/-]+\\z", *words);
		g_autofree char *word = is_plain ? g_strdup(*words) : text_shell_word(*words);

		g_string_append_printf(line, "%s%s", line->len ? " " : "", word);
	}
	return arena_keep(arena, g_string_free(line, false));
}

void compiler_set_command(Compiler *compiler, const char *const *program,
			  const char *const *arguments)
{
	Arena *arena = compiler->arena;

	compiler->program = words_join(arena, program, NULL);
	compiler->options = words_join(arena, NULL, NULL);
	for (const char *const *word = arguments; *word; word++) {
		bool has_value = word[1] && pattern_matches(TAKES_VALUE, *word);
		const char *option[] = {*word, has_value ? word[1] : NULL, NULL};

		if (pattern_matches(FINDS_PARTS, *word))
			compiler->program = words_join(arena, compiler->program, option);
		else if (!pattern_matches(IRRELEVANT, *word))
			compiler->options = words_join(arena, compiler->options, option);
		word += has_value;
	}
}

const char *const *compiler_options_but_debug(const Compiler *compiler)
{
	const char **kept = words_join(compiler->arena, compiler->options, NULL);
	size_t count = 0;
	bool is_value = false; /* as in -mllvm -gvn-max-num-deps=9 */

	for (const char *const *word = compiler->options; *word; word++) {
		if (is_value || !g_str_has_prefix(*word, "-g"))
			kept[count++] = *word;
		is_value = !is_value && pattern_matches(TAKES_VALUE, *word);
	}
	kept[count] = NULL;
	return kept;
}

static char *ask(const char *const *argv, GError **error)
{
	const Command command = {.argv = argv, .time_limit = TIME_LIMIT};

	return command_capture(&command, error);
}

/* The predefined macros tell the family, and the language that the command takes the file for. */
static bool take_source(Compiler *compiler, const char *const *argv, const char *file,
			GError **error)
{
	Arena *arena = compiler->arena;
	const char *path = arena_keep(arena, g_canonicalize_filename(file, NULL));
	bool is_preprocessed = pattern_matches("\\.(ii?|ll)$", file);
	g_autofree char *macros =
		ask(is_preprocessed ? words_join(arena, compiler->program,
						 ARGUMENTS("-E", "-dM", "-xc", "/dev/null"))
				    : words_join(arena, argv, ARGUMENTS("-w", "-E", "-dM", path)),
		    error);

	if (!macros)
		return false;
	if (!strstr(macros, "#define __GNUC__ "))
		return error_set(error, "%s is neither GCC nor Clang, or %s is not C or C++",
				 argv[0], file);
	compiler->family = strstr(macros, "#define __clang__ ") ? FAMILY_CLANG : FAMILY_GCC;
	compiler->source = path;
	if (is_preprocessed)
		return true;
	compiler->source = arena_printf(arena, "%s/case.%s", compiler->folder,
					strstr(macros, "#define __cplusplus ") ? "ii" : "i");

	g_autofree char *said =
		ask(words_join(arena, argv, ARGUMENTS("-w", "-E", path, "-o", compiler->source)),
		    error);
	return said != NULL;
}

bool compiler_open(Compiler *compiler, const char *command, const char *file, GError **error)
{
	Arena *arena = compiler->arena;
	char **argv;
	unsigned count = 0;

	if (!g_shell_parse_argv(command, NULL, &argv, error))
		return error_prefix(error, "cannot read the command \"%s\"", command);
	arena_keep(arena, argv);
	for (char **word = argv; *word; word++)
		arena_keep(arena, *word);

	/* All before the first option is the program, as in "ccache gcc". It will run elsewhere. */
	const char **program = words_join(arena, (const char *const *)argv, NULL);
	for (; program[count] && (count == 0 || *program[count] != '-'); count++)
		if (strchr(program[count], '/') && !strchr(program[count], '='))
			program[count] =
				arena_keep(arena, g_canonicalize_filename(program[count], NULL));
	program[count] = NULL;
	compiler_set_command(compiler, program, (const char *const *)argv + count);

	return take_source(compiler, (const char *const *)argv, file, error);
}

char *compiler_read(const Compiler *compiler, const char *name, GError **error)
{
	g_autofree char *path = g_build_filename(compiler->folder, name, NULL);

	return files_read(path, error);
}

const char *compiler_run(const Compiler *compiler, const char *const *more, GError **error)
{
	Arena *arena = compiler->arena;
	g_autofree char *log = g_build_filename(compiler->folder, COMPILER_LOG, NULL);
	const char **argv = words_join(arena, compiler->program, compiler->options);

	/* Or a crash would leave a copy of the source in /tmp. */
	if (compiler->family == FAMILY_CLANG)
		argv = words_join(arena, argv, ARGUMENTS("-fno-crash-diagnostics"));

	const Command command = {
		.argv = words_join(arena, words_join(arena, argv, more),
				   ARGUMENTS("-w", "-S", compiler->source, "-o", "output")),
		.folder = compiler->folder,
		.env = ARGUMENTS("LC_ALL=C"),
		.log_path = log,
		.time_limit = TIME_LIMIT};
	g_auto(CommandResult) result = {0};

	if (!file_remove_tree(log, error) || !command_run(&command, &result, error))
		return NULL;
	if (command_succeeded(&result)) {
		char *output = compiler_read(compiler, "output", error);

		return output ? arena_keep(arena, output) : NULL;
	}

	g_autofree char *end = command_describe_end(&result);
	g_autofree char *said = compiler_read(compiler, COMPILER_LOG, NULL);
	g_autofree char *first = said ? pattern_find("((error|Unknown command)\\b.*)", said) : NULL;
	g_autofree char *quoted = text_clean_line(first ? first : "", QUOTED_LENGTH);
	error_set(error, "%s %s%s%s", compiler_name(compiler), end, *quoted ? ": " : "", quoted);
	return NULL;
}

const char *compiler_version(const Compiler *compiler)
{
	g_autofree char *said =
		ask(words_join(compiler->arena, compiler->program, ARGUMENTS("--version")), NULL);
	g_autofree char *line = said ? pattern_find("(.+)", said) : NULL;

	return line ? arena_keep(compiler->arena, text_redact(line)) : NULL;
}

const char *compiler_name(const Compiler *compiler)
{
	const char *const *word = compiler->program;

	while (word[1] && *word[1] != '-')
		word++;
	return arena_keep(compiler->arena, g_path_get_basename(*word));
}

const char *compiler_suffix(const Compiler *compiler)
{
	return strrchr(compiler->source, '.');
}
