/* Reads what LLVM prints after each pass, and its file of remarks. */
#include "passes/trace.h"

#include "code/name.h"
#include "passes/assembly.h"
#include "passes/pattern.h"

#define BANNER "*** IR Dump After "
#define BISECT "BISECT: running pass ("

typedef struct {
	GArray *steps, *loops, *remarks;
} Collected;

typedef struct {
	Arena *arena;
	Trace *traces;
	Collected *collected;
	size_t count;
	Collected *current; /* of the function printed last, whose loops come next */
	Step step;          /* whose text is being read, if it has a pass */
	GString *text;
	unsigned time;
	const char *numbered; /* what that number was given to */
} Reader;

static Collected *find_function(const Reader *reader, const char *symbol)
{
	for (size_t i = 0; symbol && i < reader->count; i++)
		if (symbol_is_of(symbol, reader->traces[i].function))
			return &reader->collected[i];
	return NULL;
}

static GArray *new_steps(void)
{
	return g_array_new(false, false, sizeof(Step));
}

static Step make_step(const Reader *reader, const GArray *earlier, const char *text)
{
	Step step = reader->step;

	step.text = arena_keep(reader->arena, ir_clean(step.kind, text));
	for (unsigned i = 0; i < earlier->len; i++)
		step.instance += g_str_equal(g_array_index(earlier, Step, i).pass, step.pass);
	return step;
}

static void add_function(Reader *reader, const char *text, const char *symbol_pattern)
{
	g_autofree char *symbol = pattern_find(symbol_pattern, text);
	Collected *collected = reader->current = find_function(reader, symbol);

	if (!collected)
		return;

	Step step = make_step(reader, collected->steps, text);
	step.loops = arena_keep_array(reader->arena, collected->loops, &step.loop_count);
	collected->loops = new_steps();
	g_array_append_val(collected->steps, step);
}

static void finish_step(Reader *reader)
{
	char *text = reader->text->str;

	if (!reader->step.pass) {
		/* Whatever came before the first banner. */
	} else if (reader->step.kind == IR_MACHINE) {
		add_function(reader, text, "^# Machine code for function (\\S+):");
	} else if (strstr(text, "\ndefine ")) {
		for (char *end; (text = strstr(text, "\ndefine ")) && (end = strstr(text, "\n}\n"));
		     text = end + 2) {
			g_autofree char *function = g_strndup(text, end + 3 - text);

			add_function(reader, function, "^define [^@]*@\"?([^\"(]+)");
		}
	} else if (reader->current &&
		   (strstr(text, "\n; Loop:") || strstr(text, "(invalidated)"))) {
		Step step = make_step(reader, reader->current->loops, text);

		g_array_append_val(reader->current->loops, step);
	}
	reader->step.pass = NULL;
	g_string_assign(reader->text, "\n");
}

/*
 * The optimiser's banners say "LICMPass on UNIT ***", and those of the back end, which has the
 * older pass manager, "Loop Strength Reduction (loop-reduce) ***".
 */
static void start_step(Reader *reader, const char *line)
{
	const char *title = strstr(line, BANNER) + strlen(BANNER);
	g_autofree char *class = pattern_find("^(\\w+)(<.*>)? on ", title);
	g_autofree char *argument = class ? NULL : pattern_find("\\(([\\w-]+)\\) \\*\\*\\*", title);
	g_autofree char *plain = pattern_find("^(.*?)( \\(.*\\))? \\*\\*\\*", title);
	const char *pass = class ? class : argument ? argument : plain ? plain : title;
	bool is_machine = *line == '#';

	reader->step = (Step){.pass = arena_line(reader->arena, pass),
			      .stage = is_machine ? "machine IR" : "LLVM IR",
			      .kind = is_machine ? IR_MACHINE : IR_LLVM,
			      .time = reader->time,
			      .is_numbered = reader->numbered && strstr(reader->numbered, pass),
			      .is_back_end = !class};
	reader->numbered = NULL;
	if (strstr(title, "(invalidated)"))
		g_string_append(reader->text, "the loop is gone (invalidated)\n");
}

static void read_log(Reader *reader, char *log)
{
	for (char *rest = log, *line; (line = next_line(&rest));) {
		if (g_str_has_prefix(line, BISECT)) {
			finish_step(reader);
			reader->time = g_ascii_strtoull(line + strlen(BISECT), NULL, 10);
			reader->numbered = line;
		} else if (g_str_has_prefix(line + strspn(line, "#; "), BANNER)) {
			finish_step(reader);
			start_step(reader, line);
		} else if (reader->step.pass) {
			g_string_append_c(g_string_append(reader->text, line), '\n');
		}
	}
	finish_step(reader);
}

/* A remark's message is the values of its arguments, in a row. */
static char *join_arguments(const char *document)
{
	g_autoptr(GPtrArray) values = pattern_find_all("^  - \\w+: +(.*)", document);
	GString *message = g_string_new(NULL);

	for (unsigned i = 0; i < values->len; i++) {
		const char *value = values->pdata[i];
		g_autofree char *bare = pattern_replace("^['\"]|['\"]$|(')'", value, "\\1");
		g_autofree char *name = name_demangle(bare);

		g_string_append(message, name);
	}
	return g_string_free(message, false);
}

static void read_remark(const Reader *reader, const char *document)
{
	g_autofree char *symbol = pattern_find("^Function: +'?([^'\\s]+)", document);
	g_autofree char *pass = pattern_find("^Pass: +'?([^'\\s]+)", document);
	const Collected *collected = find_function(reader, symbol);

	/* These count instructions and copies, which any change of code changes. */
	if (!collected || !pass || pattern_matches("^(asm-printer|size-info)$", pass) ||
	    (g_str_equal(pass, "regalloc") &&
	     !pattern_matches("Num\\w*(Spills|Reloads)", document)))
		return;

	g_autofree char *where = pattern_find("^DebugLoc: +\\{ File: ([^}]*)\\}", document);
	g_autofree char *place =
		where ? pattern_replace(
				"(?s)^'?(?:.*/)?(.*?)'?,\\s+Line: (\\d+),\\s+Column: (\\d+) ",
				where, "\\1:\\2:\\3")
		      : NULL;
	g_autofree char *message = join_arguments(document);
	g_autofree char *text = pattern_replace(
		" at callsite .*|\\S+ total [a-z ]+? cost |\\d+ virtual registers copies ", message,
		"");
	PassRemark remark = {.kind = g_str_has_prefix(document, "Passed")   ? REMARK_OPTIMIZED
				     : g_str_has_prefix(document, "Missed") ? REMARK_MISSED
									    : REMARK_ANALYSIS,
			     .pass = arena_line(reader->arena, pass),
			     .place = arena_line(reader->arena, place),
			     .text = arena_line(reader->arena, g_strstrip(text))};
	g_array_append_val(collected->remarks, remark);
}

static void read_remarks(const Reader *reader, char *yaml)
{
	for (char *end; (yaml = strstr(yaml, "--- !")) && (end = strstr(yaml, "\n...\n"));
	     yaml = end + 1) {
		*end = '\0';
		read_remark(reader, yaml + strlen("--- !"));
	}
}

const char *trace_clang(Compiler *compiler, Trace *traces, size_t count, GError **error)
{
	Arena *arena = compiler->arena;
	g_autoptr(GString) filter = g_string_new("-filter-print-funcs");

	for (size_t i = 0; i < count; i++)
		g_string_append_printf(filter, "%c%s", i ? ',' : '=', traces[i].symbol);

	const char *assembly = compiler_run(
		compiler,
		ARGUMENTS("-fno-discard-value-names", "-mllvm", "-print-after-all", "-mllvm",
			  filter->str, "-mllvm", "-opt-bisect-limit=-1",
			  "-fsave-optimization-record", "-foptimization-record-file=remarks"),
		error);
	g_autofree char *log = assembly ? compiler_read(compiler, COMPILER_LOG, error) : NULL;
	g_autofree char *remarks = log ? compiler_read(compiler, "remarks", error) : NULL;
	if (!remarks)
		return NULL;

	g_autofree Collected *collected = g_new(Collected, count);
	g_autoptr(GString) text = g_string_new("\n");
	Reader reader = {arena, traces, collected, count, .text = text};

	for (size_t i = 0; i < count; i++)
		collected[i] = (Collected){new_steps(), new_steps(),
					   g_array_new(false, false, sizeof(PassRemark))};
	read_log(&reader, log);
	read_remarks(&reader, remarks);
	for (size_t i = 0; i < count; i++) {
		Trace *trace = &traces[i];

		g_array_unref(collected[i].loops);
		trace->steps = arena_keep_array(arena, collected[i].steps, &trace->step_count);
		trace->remarks =
			arena_keep_array(arena, collected[i].remarks, &trace->remark_count);
	}
	return assembly;
}
