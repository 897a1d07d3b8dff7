#include "code/objdump.h"

#include "sys/process.h"

#include <inttypes.h>

#define TIME_LIMIT 120 /* seconds; large programs have many symbols to sort */

static void clear_line(void *line)
{
	g_free(((AssemblyLine *)line)->text);
}

/* An immediate of aarch64 also starts with "#", but no space follows it. */
static char *tidy_text(const char *text)
{
	GString *result = g_string_new(NULL);

	for (; *text && !g_str_has_prefix(text, "# ") && !g_str_has_prefix(text, "//"); text++)
		if (!g_ascii_isspace(*text))
			g_string_append_c(result, *text);
		else if (result->len && result->str[result->len - 1] != ' ')
			g_string_append_c(result, ' ');
	return g_strchomp(g_string_free(result, false));
}

/* "  401134:\tmov ...". Headings and labels have no space after their first colon. */
static GArray *parse_output(char *output, uint64_t start, uint64_t end)
{
	GArray *lines = g_array_new(false, false, sizeof(AssemblyLine));

	g_array_set_clear_func(lines, clear_line);
	for (char *text, *rest; (text = strsep(&output, "\n"));) {
		AssemblyLine line = {.address = g_ascii_strtoull(text, &rest, 16)};

		if (rest == text || rest[0] != ':' || !g_ascii_isspace(rest[1]) ||
		    line.address < start || line.address >= end)
			continue;
		line.text = tidy_text(rest + 1);
		g_array_append_val(lines, line);
		start = line.address + 1;
	}
	return lines;
}

static GArray *run(const char *tool, const Program *program, uint64_t start, uint64_t end,
		   GError **error)
{
	g_autofree char *from = g_strdup_printf("--start-address=0x%" PRIx64, start);
	g_autofree char *to = g_strdup_printf("--stop-address=0x%" PRIx64, end);
	g_autofree char *path = g_canonicalize_filename(program->path, NULL);
	const char *argv[] = {tool, "-d", "-z", "--no-show-raw-insn", from, to, path, NULL};
	const char *env[] = {"LC_ALL=C", "DEBUGINFOD_URLS", NULL};
	g_autofree char *output = command_capture(
		&(Command){.argv = argv, .env = env, .time_limit = TIME_LIMIT}, error);

	if (!output)
		return NULL;

	g_autoptr(GArray) lines = parse_output(output, start, end);
	if (!lines->len) {
		error_set(error, "%s printed no instructions", tool);
		return NULL;
	}
	return g_steal_pointer(&lines);
}

GArray *objdump_disassemble(const Program *program, uint64_t start, uint64_t end, GError **error)
{
	const char *chosen = g_getenv("BISECT_OBJDUMP");

	if (chosen && *chosen) {
		GArray *lines = run(chosen, program, start, end, error);

		if (!lines)
			error_prefix(error, "BISECT_OBJDUMP");
		return lines;
	}
	g_autofree char *cross =
		g_strconcat(elf_file_architecture(program->file), "-linux-gnu-objdump", NULL);
	const char *tools[] = {cross, "objdump", "llvm-objdump"};

	for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
		g_autoptr(GError) failure = NULL;
		GArray *lines = run(tools[i], program, start, end, &failure);

		if (lines)
			return lines;
		if (error_is(failure, ERROR_INTERRUPTED)) {
			g_propagate_error(error, g_steal_pointer(&failure));
			return NULL;
		}
	}
	error_set(error,
		  "no disassembler could read it; install %s or llvm-objdump, or name one in "
		  "BISECT_OBJDUMP",
		  cross);
	return NULL;
}
