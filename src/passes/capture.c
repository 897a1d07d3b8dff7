#include "passes/capture.h"

#include "passes/assembly.h"
#include "passes/files.h"
#include "passes/pattern.h"
#include "sys/file.h"
#include "sys/text.h"

/*
 * One set of flags must suit both compilers. Clang passes over -specs, and calls the assembler that
 * -B gives it. GCC is taught by the specs to drop Clang's option and to take a wrapper instead.
 */
#define FLAGS "-specs=%s/specs -B%s/ -fno-integrated-as -Wno-unused-command-line-argument"
#define SPECS                                                                                      \
	"# %s, so that no compiler cache answers\n\n"                                              \
	"*self_spec:\n+ %%{fno-integrated-as:} %%<fno-integrated-as -wrapper %s/wrap\n\n"

const char *capture_prepare(const char *folder, const char *function, const char *const *files,
			    Arena *arena, GError **error)
{
	g_autofree char *identifier = function_identifier(function), *id = text_unique_id();
	g_autoptr(GString) names = g_string_new(NULL);
	const char *hook = files_embedded("hook.sh");

	if (!pattern_matches("\\A[\\w./+@\\x80-\\xff-]+\\z", folder)) {
		error_set(error, "the path %s has spaces or signs that $BISECT_CFLAGS cannot carry",
			  folder);
		return NULL;
	}
	for (; *files; files++)
		g_string_append_printf(names, "\"%s\"\n", *files);
	if (!file_make_folder(arena_printf(arena, "%s/units", folder), error) ||
	    !files_write(folder, "specs", arena_printf(arena, SPECS, id, folder), error) ||
	    !files_write(folder, "word", arena_printf(arena, "%s\n", identifier), error) ||
	    !files_write(folder, "files", names->str, error) ||
	    !files_write(folder, "wrap", hook, error) || !files_write(folder, "as", hook, error))
		return NULL;
	return arena_printf(arena, FLAGS, folder, folder);
}

/* NULL if the hook did not get so far. */
static char *read_part(const char *unit, const char *name, Arena *arena)
{
	g_autofree char *path = g_build_filename(unit, name, NULL);
	char *text = files_read(path, NULL);

	return text ? arena_keep(arena, text) : NULL;
}

static char **read_gcc_command(const char *unit, Compiler *compiler)
{
	const char *driver = read_part(unit, "driver", compiler->arena);
	const char *options = read_part(unit, "options", compiler->arena);
	g_autofree char *quoted = driver && options ? g_shell_quote(driver) : NULL;
	g_autofree char *line = quoted ? g_strjoin(" ", quoted, options, NULL) : NULL;
	char **argv = NULL;

	compiler->family = FAMILY_GCC;
	compiler->source = arena_printf(compiler->arena, "%s/case.ii", unit);
	if (!g_file_test(compiler->source, G_FILE_TEST_EXISTS))
		compiler->source = arena_printf(compiler->arena, "%s/case.i", unit);
	return line && g_shell_parse_argv(line, NULL, &argv, NULL) ? argv : NULL;
}

/* An entry of a compilation database: the driver, -xLANGUAGE, the source, and the options. */
static char **read_clang_command(const char *unit, const char *text, Compiler *compiler)
{
	g_autoptr(json_t) entry = json_loads(text, JSON_DISABLE_EOF_CHECK, NULL);
	json_t *arguments = json_object_get(entry, "arguments");
	const char *language = json_string_value(json_array_get(arguments, 1));
	g_autofree char *path = g_build_filename(unit, "case", NULL);

	if (!language)
		return NULL;
	compiler->family = FAMILY_CLANG;
	compiler->source =
		arena_printf(compiler->arena, "%s.%s", path, strstr(language, "c++") ? "ii" : "i");
	for (size_t i = json_array_size(arguments); i-- > 1;)
		if (json_equal(json_array_get(arguments, i), json_object_get(entry, "file")))
			json_array_remove(arguments, i);
	return file_rename(path, compiler->source, NULL) ? json_to_strv(arguments) : NULL;
}

static bool read_unit(const char *folder, const char *path, Unit *unit, Arena *arena)
{
	Compiler *compiler = &unit->compiler;
	const char *entry = read_part(path, "command.json", arena);
	const char *libraries = read_part(path, "libraries", arena);

	*compiler = (Compiler){arena, .assembly = read_part(path, "code.s", arena)};
	g_auto(GStrv) argv = entry ? read_clang_command(path, entry, compiler)
				   : read_gcc_command(path, compiler);
	if (!argv || !compiler->assembly || !g_file_test(compiler->source, G_FILE_TEST_EXISTS))
		return false;

	const char **words = arena_array(arena, const char *, g_strv_length(argv));
	for (size_t i = 0, count = 0; argv[i]; i++) {
		bool is_ours = strstr(argv[i], folder) && !g_str_has_suffix(argv[i], "/case");

		unit->is_spec |= pattern_matches("^(-D)?SPEC(_CPU)?(=1)?$", argv[i]);
		if (!is_ours)
			words[count++] = arena_keep(arena, g_strdup(argv[i]));
		else if (count > 1 && pattern_matches("^-(B|MJ)$", words[count - 1]))
			words[--count] = NULL;
	}
	compiler_set_command(
		compiler,
		libraries && *libraries
			? ARGUMENTS("env", arena_printf(arena, "LD_LIBRARY_PATH=%s", libraries),
				    *words)
			: ARGUMENTS(*words),
		words + 1);

	g_autofree char *name = pattern_find("^\\s*\\.file\\s+\"([^\"]*)\"", compiler->assembly);
	g_autofree char *source = files_read(compiler->source, NULL);
	g_autofree char *origin = source ? pattern_find("\\A(.*)", source) : NULL;
	unit->file = arena_keep(arena, g_path_get_basename(name ? name : "?"));
	unit->order = arena_printf(arena, "%s %s", origin ? origin : "",
				   words_quote(arena, compiler->options));
	return true;
}

static int by_order(const void *one, const void *two)
{
	return strcmp(((const Unit *)one)->order, ((const Unit *)two)->order);
}

bool capture_read(const char *folder, Capture *capture, Arena *arena, GError **error)
{
	g_auto(GStrv) names = file_list(arena_printf(arena, "%s/units", folder), error);

	if (!names)
		return false;

	GArray *units = g_array_new(false, false, sizeof(Unit));
	for (char **name = names; *name; name++) {
		Unit unit = {0};

		if (read_unit(folder, arena_printf(arena, "%s/units/%s", folder, *name), &unit,
			      arena))
			g_array_append_val(units, unit);
	}
	g_array_sort(units, by_order);
	capture->units = arena_keep_array(arena, units, &capture->count);
	capture->saw_compiler = read_part(folder, "seen", arena) != NULL;
	return true;
}
