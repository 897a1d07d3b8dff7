/* The text of `perf report`, from --stdio or its screen: for each event, a heading and rows. */
#include "profile/read/formats.h"
#include "profile/read/report/rows.h"
#include "profile/read/report/section.h"

#include <string.h>

enum { LEVEL_INDENT = 3, ROW_LIMIT = READ_FUNCTION_LIMIT };

typedef struct {
	Profile *profile;
	Section section;
	ReportLayout layout;
	unsigned group_size;
	GHashTable *times_seen; /* by ReportRow.others */
	/* What rows leave out: named in a comment, or by the rows above in a hierarchy. */
	const char *command, *object, *symbol;
	size_t top_indent; /* of a hierarchy */
	bool after_row;
	bool from_screen;
} Reader;

static void end_section(Reader *reader)
{
	Section *section = &reader->section;

	if (section->rows->len > 0)
		section_add_to(section, reader->profile);
	g_array_set_size(section->rows, 0);
	g_array_set_size(section->graph.nodes, 0);
	g_hash_table_remove_all(reader->times_seen);
	*section = (Section){.event = "samples", .rows = section->rows, .graph = section->graph};
	reader->group_size = 1;
	reader->top_indent = 0;
	reader->after_row = false;
}

static char *after_prefix(char *text, const char *prefix)
{
	return g_str_has_prefix(text, prefix) ? skip_space(text + strlen(prefix)) : NULL;
}

/* "anon group { cycles, instructions }", or the same without the braces. */
static char *take_group_leader(Reader *reader, char *names)
{
	char *brace = strchr(names, '{');

	names = brace ? skip_space(brace + 1) : names;
	for (const char *at = names; (at = strstr(at, ", ")); at++)
		reader->group_size++;
	if (reader->group_size > 1) {
		profile_warn(reader->profile,
			     "only the first event of a group is read; perf report "
			     "--no-group lists each");
		reader->section.total.samples = 0; /* it is the sum of all members */
	}
	char *end = strstr(names, reader->group_size > 1 ? ", " : " }");
	if (end)
		*end = '\0';
	return names;
}

/* "292  of event 'cycles'", or from an old perf "7K cycles". */
static void read_title(Reader *reader, char *text)
{
	Section *section = &reader->section;

	end_section(reader);
	scan_decimal(&text, &section->total.samples);
	section->total_is_rounded = *text && strchr("KMG", *text);

	char *name = skip_space(text + section->total_is_rounded), *quote = strchr(name, '\'');
	if (quote) {
		name = quote + 1;
		name[strcspn(name, "'")] = '\0';
	}
	name = take_group_leader(reader, name);
	if (*name)
		section->event = profile_string(reader->profile, name);
}

static bool check_layout(const Reader *reader, GError **error)
{
	const ReportLayout *layout = &reader->layout;

	if (!report_layout_has(layout, COLUMN_SELF) && !report_layout_has(layout, COLUMN_SAMPLES) &&
	    !report_layout_has(layout, COLUMN_PERIOD))
		return error_set(error, "is a perf report without self cost; make it again with "
					"--no-children");
	if (!report_layout_has(layout, COLUMN_SYMBOL) &&
	    !report_layout_has(layout, COLUMN_OBJECT) && !reader->object && !reader->symbol)
		return error_set(error, "is a perf report that names no functions or objects; make "
					"it again with --sort dso,symbol");
	return true;
}

static bool read_comment(Reader *reader, char *text, GError **error)
{
	Profile *profile = reader->profile;
	char *value;

	if ((value = after_prefix(text, "Samples:")) || (value = after_prefix(text, "Events:")))
		read_title(reader, value);
	else if ((value = after_prefix(text, "Event count (approx.):")) && reader->group_size == 1)
		scan_decimal(&value, &reader->section.total.weight);
	else if ((value = after_prefix(text, "Total Lost Samples:")))
		scan_decimal(&value, &profile->lost);
	else if ((value = after_prefix(text, "dso:")))
		reader->object = profile_string(profile, value);
	else if ((value = after_prefix(text, "symbol:")))
		reader->symbol = profile_string(profile, value);
	else if (!strstr(text, " : ") &&
		 report_layout_parse(&reader->layout, text, reader->group_size))
		return check_layout(reader, error);
	return true;
}

static bool is_shared_code(const ProfileObject *object)
{
	return object->path[0] == '[' || strstr(object->name, ".so");
}

/*
 * Rows that are alike in all else are static functions of one name. Rows of different commands may
 * be too, so they stay apart as in the report, except in code that all commands share.
 */
static const ProfileLocation *locate(Reader *reader, const ReportRow *row)
{
	const char *path = row->in_kernel ? PROFILE_KERNEL : "";
	const ProfileObject *object =
		profile_object(reader->profile, row->object ? row->object : path, NULL);
	const char *name = row->symbol, *note = is_shared_code(object) ? NULL : row->command;
	void *key = GUINT_TO_POINTER(row->others);
	unsigned seen = GPOINTER_TO_UINT(g_hash_table_lookup(reader->times_seen, key));
	uint64_t offset = PROFILE_NO_OFFSET;

	g_hash_table_insert(reader->times_seen, key, GUINT_TO_POINTER(seen + 1));
	if (name && (!name[strspn(name, "0")] || g_str_equal(name, PROFILE_UNKNOWN)))
		name = NULL;
	if (name && g_str_has_prefix(name, "0x"))
		offset = g_ascii_strtoull(name, NULL, 16);
	if (!name || offset != PROFILE_NO_OFFSET) {
		note = NULL;
		seen = 0;
	}
	return profile_location(reader->profile,
				profile_function(reader->profile, object, name, note, seen),
				offset);
}

static void inherit(Reader *reader, const char **own, const char **inherited)
{
	if (*own && reader->layout.levels > 0)
		*inherited = profile_string(reader->profile, *own);
	else if (!*own)
		*own = *inherited;
}

static void add_row(Reader *reader, ReportRow *row)
{
	Section *section = &reader->section;

	if (reader->layout.levels > 0)
		row->others += g_str_hash(row->command ? row->command : "") * 31 +
			       g_str_hash(row->object ? row->object : "");
	SectionRow added = {locate(reader, row),
			    row->self,
			    row->children,
			    (ProfileCost){row->samples, row->period},
			    section->graph.nodes->len,
			    profile_string(reader->profile, row->command)};

	section->has_samples |= row->has_samples;
	section->has_periods |= row->has_period;
	g_array_append_val(section->rows, added);
	graph_start_row(&section->graph);
	reader->after_row = true;
}

/* In a hierarchy, the first percentage of each level ends further to the right. */
static unsigned level_of(Reader *reader, const char *line)
{
	size_t indent = strcspn(line, "%");

	if (reader->layout.levels == 0 || !line[indent])
		return 0;
	if (reader->top_indent == 0 || indent < reader->top_indent)
		reader->top_indent = indent;
	return (indent - reader->top_indent) / LEVEL_INDENT;
}

static bool read_row(Reader *reader, char *line)
{
	unsigned level = level_of(reader, line);
	ReportRow row;

	if (reader->layout.count == 0 && !report_row_is_evident(line))
		return false;
	if (!report_row_parse(&row, &reader->layout, line, level))
		return false;
	inherit(reader, &row.command, &reader->command);
	inherit(reader, &row.object, &reader->object);
	inherit(reader, &row.symbol, &reader->symbol);
	reader->after_row = false;
	if (level + 1 >= reader->layout.levels)
		add_row(reader, &row);
	return true;
}

static bool starts_like_row(char *line)
{
	char *text = skip_space(line);
	double value;

	return scan_percentage(&text, &value) && g_str_has_prefix(text, "  ");
}

/* Blanks the + or - that folds a row on perf's screen, and cuts off the scroll bar. */
static bool strip_screen_marks(char *line)
{
	char *sign = skip_space(line);

	if (g_str_has_suffix(line, "\u25c6") || g_str_has_suffix(line, "\u2592")) {
		line[strlen(line) - strlen("\u25c6")] = '\0';
		g_strchomp(line);
	}
	if ((*sign != '+' && *sign != '-') || sign[1] != ' ' || !starts_like_row(sign + 1))
		return false;
	*sign = ' ';
	return true;
}

/* The screen has no "#" before "Samples: 4K of event 'cycles', Event count (approx.): 123". */
static bool is_screen_title(const char *text)
{
	return g_str_has_prefix(text, "Samples: ") && strstr(text, " of event");
}

static bool is_screen_heading(const char *text)
{
	ReportLayout layout;

	return (g_str_has_prefix(text, "Overhead  ") || g_str_has_prefix(text, "Children  ")) &&
	       report_layout_parse(&layout, text, 1);
}

static bool read_screen_title(Reader *reader, char *text, GError **error)
{
	const char *count = strstr(text, "Event count");
	g_autofree char *rest = g_strdup(count ? count : "");

	return read_comment(reader, text, error) && read_comment(reader, rest, error);
}

static bool read_line(Reader *reader, char *line, unsigned number, GError **error)
{
	Section *section = &reader->section;

	if (*skip_space(line) == '#')
		return read_comment(reader, skip_space(skip_space(line) + 1), error);
	reader->from_screen |= strip_screen_marks(line);
	if (is_screen_title(skip_space(line)) || is_screen_heading(skip_space(line))) {
		reader->from_screen = true;
		return read_screen_title(reader, skip_space(line), error);
	}
	/* Its unfolded chains are not those of --stdio, and are left out. */
	if (reader->from_screen && !starts_like_row(line))
		return true;
	if (!*line ||
	    (reader->after_row && graph_read_line(&section->graph, reader->profile, line)))
		return true;

	bool like_row = starts_like_row(line);
	if (!read_row(reader, line) && like_row && reader->layout.count > 0)
		return error_set(error,
				 "line %u does not fit the report's columns; was it wrapped on its "
				 "way here?",
				 number);
	return true;
}

static bool read_lines(Reader *reader, Lines *lines, GError **error)
{
	const Section *section = &reader->section;

	for (char *line; (line = lines_next(lines));) {
		if (lines->unfinished && input_was_cut_short(lines->input))
			break;
		line = line_unquote(line);
		bool may_be_cut = lines->unfinished && starts_like_row(line);

		if (!read_line(reader, line, lines->number, may_be_cut ? NULL : error)) {
			reader->profile->truncated |= may_be_cut;
			return may_be_cut;
		}
		if (section->rows->len > ROW_LIMIT || section->graph.nodes->len > ROW_LIMIT)
			return error_set(error, "holds more than %d rows for one event", ROW_LIMIT);
		if (!read_check_limits(reader->profile, error))
			return false;
	}
	return true;
}

bool perf_report_is_line(char *line)
{
	ReportLayout layout;
	char *text = skip_space(line);

	if (*text != '#') {
		g_autofree char *row = g_strdup(line);

		strip_screen_marks(row);
		return report_row_is_evident(row) || is_screen_heading(text);
	}
	text = skip_space(text + 1);
	return !strstr(text, " : ") && report_layout_parse(&layout, text, 1);
}

bool perf_report_read(Profile *profile, Lines *lines, GError **error)
{
	g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(SectionRow));
	g_autoptr(GHashTable) times_seen = g_hash_table_new(NULL, NULL);
	Reader reader = {.profile = profile,
			 .section = {.event = "samples", .rows = rows, .graph = graph_new()},
			 .group_size = 1,
			 .times_seen = times_seen};
	bool read = read_lines(&reader, lines, error);

	if (read)
		end_section(&reader);
	graph_clear(&reader.section.graph);
	return read && read_check_limits(profile, error);
}
