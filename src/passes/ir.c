#include "passes/ir.h"

#include "code/name.h"
#include "passes/pattern.h"

#include <git2.h>

enum { CONTEXT_LINES = 3 };

/*
 * `noise` is removed. In `names`, group 1 is the name of a value and group 2 that of a block; only
 * the group is renamed.
 */
static const struct {
	const char *noise, *names;
} syntaxes[] = {
	[IR_GIMPLE] = {"^ *# DEBUG .*|(?<=\\.constprop|\\.isra|\\.part)\\.\\d+",
		       "(?|(?<![\\w.$])((?:[A-Za-z_][\\w.$]*)?_\\d+|[A-Za-z_][\\w$]*\\.\\d+)"
		       "(?![\\w.$]| \\()|<(L\\d+)>)|(?|<bb (\\d+)>|(?<=\\S)\\((\\d+)\\)(?=[,>]))"},
	/* Registers below 32 are the machine's own. */
	[IR_RTL] = {"^ *REG_(DEAD|UNUSED|CFA_\\w+)\\b.*|^.*(NOTE_INSN_(DELETED|VAR_LOC|BEGIN_STMT|"
		    "INLINE_ENTRY|CFI)|: debug |; pc falls).*|^ *\\d+:(?= )|"
		    "(?<=\\.constprop|\\.isra|\\.part)\\.\\d+",
		    "(?|\\b(r(?:3[2-9]|[4-9]\\d|\\d{3,})|L\\d+|LC\\d+|LANCHOR\\d+)\\b|"
		    "`([\\w$]+\\.\\d+)')|NOTE_INSN_BASIC_BLOCK (\\d+)"},
	[IR_LLVM] = {"^.*(@llvm\\.dbg\\.|#dbg_).*|[ \\t]*;.*|,? ![\\w.]+ !\\d+| #\\d+| noundef|"
		     "(?<=^define ).*?(?=@)|(?<=\\)) [\\w ]*unnamed_addr",
		     "(?|%([\\w.$-]+)|^([\\w.$-]+):|@(\\.str[.\\d]*)|metadata (!\\d+))"},
	[IR_MACHINE] = {"^#.*|^.*\\bDBG_\\w+ .*|^(\\d+B)?\\t|[ \\t]*;.*| :: \\(.*|"
			",? debug-(location !|instr-number )\\d+|\\b(killed|dead|renamable) ",
			"%(\\d+)|\\bbb\\.(\\d+)(?:\\.[\\w.]+)?"},
	[IR_ASSEMBLY] = {"[ \\t]*(//|(?<!\\S)[#@](?!\\S)).*|^#.*|"
			 "(?<=\\.constprop|\\.isra|\\.part)\\.\\d+",
			 "(\\.L[\\w.$]+|\\b[A-Za-z_]\\w*\\.\\d+\\b)"},
	[IR_SOURCE] = {"^# \\d+ \".*", NULL},
};

char *ir_clean(IrKind kind, const char *text)
{
	g_autofree char *quiet = pattern_replace(syntaxes[kind].noise, text, "");
	GString *clean = g_string_new(NULL);

	for (char *rest = quiet, *line; (line = next_line(&rest));)
		if (*g_strchomp(line))
			g_string_append_c(g_string_append(clean, line), '\n');
	return g_string_free(clean, false);
}

/* Without a table of numbers, a name only loses its digits. */
static gboolean rename_one(const GMatchInfo *match, GString *out, void *numbers)
{
	int group = g_match_info_get_match_count(match) - 1, start, name_start;

	g_match_info_fetch_pos(match, 0, &start, NULL);
	g_match_info_fetch_pos(match, group, &name_start, NULL);
	/* An LLVM label is defined without the sign by which it is used. */
	g_string_append_len(out, g_match_info_get_string(match) + start, name_start - start);
	g_string_append_c(out, '#');

	g_autofree char *name = g_match_info_fetch(match, group);
	if (!numbers) {
		for (const char *each = name; *each; each++)
			if (!g_ascii_isdigit(*each))
				g_string_append_c(out, *each);
		return false;
	}

	g_autofree char *key = g_strdup_printf("%d%s", group, name);
	unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
	if (!number) {
		number = g_hash_table_size(numbers) + 1;
		g_hash_table_insert(numbers, g_steal_pointer(&key), GUINT_TO_POINTER(number));
	}
	g_string_append_printf(out, "%u", number);
	return false;
}

/* Numbers the names in the order in which they first appear, or else drops their numbers. */
static char *rename_all(IrKind kind, const char *text, bool numbered)
{
	g_autoptr(GHashTable) numbers =
		numbered ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) : NULL;
	const char *names = syntaxes[kind].names;
	char *renamed = names ? g_regex_replace_eval(pattern(names), text, -1, 0, 0, rename_one,
						     numbers, NULL)
			      : NULL;

	return renamed ? renamed : g_strdup(text);
}

bool ir_equal(IrKind kind, const char *before, const char *after)
{
	if (g_str_equal(before, after))
		return true;
	if (count_lines(before) != count_lines(after))
		return false;

	g_autofree char *one = rename_all(kind, before, true), *two = rename_all(kind, after, true);
	return g_str_equal(one, two);
}

/* A hunk starts at its first line, counted from 1, or if it has none at the line before. */
static int collect_hunk(const git_diff_delta *delta G_GNUC_UNUSED, const git_diff_hunk *hunk,
			void *hunks)
{
	IrHunk found = {
		{hunk->old_start - (hunk->old_lines > 0), hunk->new_start - (hunk->new_lines > 0)},
		{hunk->old_lines, hunk->new_lines}};

	g_array_append_val(hunks, found);
	return 0;
}

GArray *ir_hunks(const char *before, const char *after)
{
	GArray *hunks = g_array_new(false, false, sizeof(IrHunk));
	git_diff_options options;

	git_libgit2_init();
	git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
	options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_MINIMAL;
	options.context_lines = 0;
	if (git_diff_buffers(before, strlen(before), NULL, after, strlen(after), NULL, &options,
			     NULL, NULL, collect_hunk, NULL, hunks) < 0) {
		g_array_set_size(hunks, 1);
		g_array_index(hunks, IrHunk, 0) =
			(IrHunk){{0, 0}, {count_lines(before), count_lines(after)}};
	}
	return hunks;
}

static GArray *hunks_of_renamed(IrKind kind, const char *before, const char *after, bool numbered)
{
	g_autofree char *one = rename_all(kind, before, numbered);
	g_autofree char *two = rename_all(kind, after, numbered);

	return ir_hunks(one, two);
}

static gboolean demangle_one(const GMatchInfo *match, GString *out, void *data G_GNUC_UNUSED)
{
	g_autofree char *symbol = g_match_info_fetch(match, 0), *name = name_demangle(symbol);

	g_string_append(out, name);
	return false;
}

static void add_lines(GString *out, char sign, char **lines, unsigned start, unsigned end)
{
	for (unsigned i = start; i < end; i++) {
		g_autofree char *line = g_regex_replace_eval(pattern("\\b_Z\\w+"), lines[i], -1, 0,
							     0, demangle_one, NULL, NULL);

		g_string_append_printf(out, "%c%s\n", sign, line ? line : lines[i]);
	}
}

char *ir_diff(IrKind kind, const char *before, const char *after)
{
	/* One more value renumbers all after it, so lines are matched without numbers. */
	g_autoptr(GArray) hunks = hunks_of_renamed(kind, before, after, false);
	g_auto(GStrv) old = g_strsplit(before, "\n", 0), new = g_strsplit(after, "\n", 0);
	unsigned shown = 0, total = count_lines(after);
	GString *out = g_string_new(NULL);

	if (hunks->len == 0) {
		g_array_unref(hunks);
		hunks = hunks_of_renamed(kind, before, after, true);
	}
	for (unsigned i = 0; i < hunks->len; i++) {
		const IrHunk *hunk = &g_array_index(hunks, IrHunk, i);
		unsigned start = hunk->start[1], end = start + hunk->count[1];
		unsigned lead = MIN(start - shown, CONTEXT_LINES);
		unsigned next = i + 1 < hunks->len ? hunk[1].start[1] : total;

		if (i == 0 || start - lead > shown)
			g_string_append_printf(out, "@@ -%u +%u @@\n", hunk->start[0] - lead + 1,
					       start - lead + 1);
		add_lines(out, ' ', new, start - lead, start);
		add_lines(out, '-', old, hunk->start[0], hunk->start[0] + hunk->count[0]);
		add_lines(out, '+', new, start, end);
		shown = MIN(end + CONTEXT_LINES, next);
		add_lines(out, ' ', new, end, shown);
	}
	return g_string_free(out, false);
}
