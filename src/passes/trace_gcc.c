/* Reads GCC's dumps: a file for each pass, with a section for each function. */
#include "passes/trace.h"

#include "passes/assembly.h"
#include "passes/pattern.h"
#include "sys/file.h"

#define SECTION ";; Function "

/* Every function has its early passes before the inliner of the whole file runs. */
enum { TIME_EARLY, TIME_INLINER, TIME_LATE };

typedef struct {
	GString *text; /* of the pass at hand */
	GArray *steps, *remarks;
} Collected;

typedef struct {
	Arena *arena;
	Trace *traces;
	Collected *collected;
	size_t count;
	GHashTable *for_users; /* the lines of -fopt-info; the dumps have many more */
	Step step;
} Reader;

const char *trace_gcc_stage_option(const char *stage)
{
	return g_str_equal(stage, "GIMPLE") ? "tree" : g_str_equal(stage, "IPA") ? "ipa" : "rtl";
}

/* The body comes after all that the pass had to say. Its declarations are left out. */
static void add_gimple(GString *out, const char *section)
{
	const char *start = g_strrstr(section, "\n{\n");
	const char *end = start ? strstr(start, "\n}\n") : NULL;

	if (!end)
		return;

	const char *gap = g_strstr_len(start, end - start, "\n\n");
	const char *block = g_strstr_len(start, end - start, "\n  <bb ");
	start = gap && (!block || gap < block) ? gap : start + 2;
	g_string_append(out, "{");
	g_string_append_len(out, start, end - start);
	g_string_append(out, "\n}\n");
}

static bool is_insn(const char *line)
{
	line += strspn(line, " ");

	size_t digits = strspn(line, G_CSET_DIGITS);
	return digits > 0 && g_str_has_prefix(line + digits, ": ");
}

/* The last run of instructions that holds a block; passes quote others as they work. */
static void add_rtl(GString *out, char *section)
{
	g_autoptr(GString) run = g_string_new(NULL), last = g_string_new(NULL);
	char *rest = section, *line;

	do {
		line = next_line(&rest);
		if (line && (is_insn(line) || (run->len && g_str_has_prefix(line, "      ")))) {
			g_string_append_c(g_string_append(run, line), '\n');
		} else if (run->len && (!line || !strchr("\t}", *line) || !*line)) {
			if (strstr(run->str, "NOTE_INSN_BASIC_BLOCK"))
				g_string_assign(last, run->str);
			g_string_truncate(run, 0);
		}
	} while (line);
	g_string_append(out, last->str);
}

/* IRA chooses registers, but the instructions show them only after the next pass. */
static char *find_allocation(const char *section)
{
	g_autofree char *table = pattern_find("^Disposition:\\n((?: +\\d+:r.*\\n)+)", section);

	return table ? pattern_replace(" *\\d+:(r\\d+) +[lb]\\d+ +(\\w+)", table,
				       " \\1 is in \\2\n")
		     : NULL;
}

static void add_remark(const Reader *reader, GArray *remarks, const char *line)
{
	g_autoptr(GMatchInfo) match = NULL;

	if (!g_hash_table_contains(reader->for_users, line) ||
	    !g_regex_match(pattern("([^/]*:\\d+:\\d+): (optimized|missed): +(.*)"), line, 0,
			   &match))
		return;

	g_auto(GStrv) parts = g_match_info_fetch_all(match);
	g_autofree char *text =
		pattern_replace("(?<=\\S)/\\d+| which now has time.*|\\.$", parts[3], "");
	PassRemark remark = {.kind = word_index(remark_kind_words, parts[2]),
			     .pass = reader->step.pass,
			     .place = arena_line(reader->arena, parts[1]),
			     .text = arena_line(reader->arena, text)};
	g_array_append_val(remarks, remark);
}

/* With a word, only the remarks that have it as the name of a function. */
static void add_remarks(const Reader *reader, GArray *remarks, const char *text, const char *word)
{
	if (!strstr(text, ": optimized: ") && !strstr(text, ": missed: "))
		return;

	g_autofree char *copy = g_strdup(text);
	for (char *rest = copy, *line; (line = next_line(&rest));) {
		g_autoptr(GPtrArray) names = word ? pattern_find_all("(\\w+)[(/.<]", line) : NULL;

		if (!word || g_ptr_array_find_with_equal_func(names, word, g_str_equal, NULL))
			add_remark(reader, remarks, line);
	}
}

static void add_spills(const Reader *reader, GArray *remarks, const char *section)
{
	g_autoptr(GPtrArray) slots = pattern_find_all("^\\s*Slot (\\d+) regnos", section);
	PassRemark remark = {.kind = REMARK_ANALYSIS, .pass = reader->step.pass};

	if (slots->len == 0)
		return;
	remark.text =
		arena_printf(reader->arena, "stack slots for spilled registers: %u", slots->len);
	g_array_append_val(remarks, remark);
}

static void read_section(const Reader *reader, char *section)
{
	g_autofree char *symbol = pattern_find("\\A.* \\(\\*?([^ ,()]+), funcdef_no=", section);
	size_t i = 0;

	while (symbol && i < reader->count && !symbol_is_of(symbol, reader->traces[i].function))
		i++;
	if (!symbol || i == reader->count)
		return;

	const Collected *collected = &reader->collected[i];
	add_remarks(reader, collected->remarks, section, NULL);
	if (reader->step.kind == IR_GIMPLE) {
		add_gimple(collected->text, section);
		return;
	}

	g_autofree char *allocation = find_allocation(section);
	add_spills(reader, collected->remarks, section);
	add_rtl(collected->text, section);
	g_string_append(collected->text, allocation ? allocation : "");
}

static char *cut_at_section(char *text)
{
	char *next = strstr(text, "\n" SECTION);

	if (next)
		*next++ = '\0';
	return next;
}

static void read_dump(const Reader *reader, char *dump)
{
	char *section = cut_at_section(dump);

	/* The inliner decides for the whole file, before the first section. */
	for (size_t i = 0; reader->step.time == TIME_INLINER && i < reader->count; i++) {
		g_autofree char *word = function_identifier(reader->traces[i].function);

		add_remarks(reader, reader->collected[i].remarks, dump, word);
	}
	for (char *next; section; section = next) {
		next = cut_at_section(section);
		read_section(reader, section);
	}
	for (size_t i = 0; i < reader->count; i++) {
		const Collected *collected = &reader->collected[i];
		Step step = reader->step;

		if (collected->text->len == 0)
			continue;
		step.text = arena_keep(reader->arena, ir_clean(step.kind, collected->text->str));
		g_array_append_val(collected->steps, step);
		g_string_truncate(collected->text, 0);
	}
}

/* Their names, such as case.i.180t.ivopts, sort in the order of the passes. */
static bool read_dumps(Reader *reader, const Compiler *compiler, GError **error)
{
	g_auto(GStrv) names = file_list(compiler->folder, error);
	unsigned time = TIME_EARLY;

	for (char **name = names; name && *name; name++) {
		g_autofree char *tail = pattern_find("\\.\\d{3}([tir]\\.[^.]+)$", *name);
		g_autofree char *dump = tail ? compiler_read(compiler, *name, error) : NULL;

		if (!tail)
			continue;
		if (!dump)
			return false;
		time = g_str_equal(tail, "i.inline") ? TIME_INLINER
		       : time == TIME_EARLY          ? TIME_EARLY
						     : TIME_LATE;
		reader->step = (Step){.pass = arena_text(reader->arena, tail + 2),
				      .stage = *tail == 't'   ? "GIMPLE"
					       : *tail == 'i' ? "IPA"
							      : "RTL",
				      .kind = *tail == 'r' ? IR_RTL : IR_GIMPLE,
				      .time = time};
		read_dump(reader, dump);
	}
	return names != NULL;
}

const char *trace_gcc(Compiler *compiler, Trace *traces, size_t count, GError **error)
{
	const char *const *options = ARGUMENTS(
		"-fdump-noaddr", "-fdump-tree-all-asmname-optimized-missed",
		"-fdump-ipa-inline-asmname-optimized-missed",
		"-fdump-rtl-all-slim-optimized-missed", "-fopt-info-optimized-missed=remarks");
	const char *assembly =
		compiler->has_dumps ? compiler->assembly : compiler_run(compiler, options, error);

	if (!assembly)
		return NULL;
	compiler->has_dumps = true;

	/* There is no such file if there was nothing to say. */
	g_autofree char *remarks = compiler_read(compiler, "remarks", NULL);
	g_autoptr(GHashTable) for_users = g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree Collected *collected = g_new(Collected, count);
	Reader reader = {compiler->arena, traces, collected, count, for_users};

	for (char *rest = remarks, *line; (line = next_line(&rest));)
		g_hash_table_add(for_users, line);
	for (size_t i = 0; i < count; i++)
		collected[i] =
			(Collected){g_string_new(NULL), g_array_new(false, false, sizeof(Step)),
				    g_array_new(false, false, sizeof(PassRemark))};

	bool ok = read_dumps(&reader, compiler, error);
	for (size_t i = 0; i < count; i++) {
		Trace *trace = &traces[i];

		g_string_free(collected[i].text, true);
		trace->steps =
			arena_keep_array(reader.arena, collected[i].steps, &trace->step_count);
		trace->remarks =
			arena_keep_array(reader.arena, collected[i].remarks, &trace->remark_count);
	}
	return ok ? assembly : NULL;
}
