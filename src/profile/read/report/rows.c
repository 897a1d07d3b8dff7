#include "profile/read/report/rows.h"

#include <string.h>

enum { MARK_SIZE = sizeof "[.] " - 1 };

typedef struct {
	char *texts[REPORT_COLUMN_LIMIT];
	unsigned count;
} Cells;

static const struct {
	const char *title;
	ReportColumn column;
} titles[] = {
	{"Overhead", COLUMN_SELF},
	{"Self", COLUMN_SELF},
	{"Children", COLUMN_CHILDREN},
	{"Samples", COLUMN_SAMPLES},
	{"Period", COLUMN_PERIOD},
	{"Latency", COLUMN_OTHER_NUMBER},
	{"sys", COLUMN_OTHER_NUMBER},
	{"usr", COLUMN_OTHER_NUMBER},
	{"guest sys", COLUMN_OTHER_NUMBER},
	{"guest usr", COLUMN_OTHER_NUMBER},
	{"Command", COLUMN_COMMAND},
	{"Pid:Command", COLUMN_COMMAND},
	{"Tid:Command", COLUMN_COMMAND},
	{"Shared Object", COLUMN_OBJECT},
	{"Source Shared Object", COLUMN_OBJECT},
	{"Symbol", COLUMN_SYMBOL},
	{"Source Symbol", COLUMN_SYMBOL},
};

static bool is_numeric(ReportColumn column)
{
	return column < COLUMN_COMMAND;
}

bool scan_percentage(char **text, double *value)
{
	char *end = *text;

	if (!scan_real(&end, value) || *end != '%')
		return false;
	*text = end + 1;
	return true;
}

/* The "[.] " or "[k] " before a symbol. */
static char *find_mark(const char *text)
{
	for (const char *at = text; (at = strchr(at, '[')); at++)
		if (at[1] && strchr(".kguH", at[1]) && at[2] == ']' && at[3] == ' ')
			return (char *)at;
	return NULL;
}

static void add_cell(Cells *cells, char *text)
{
	if (cells->count < REPORT_COLUMN_LIMIT)
		cells->texts[cells->count++] = g_strchomp(skip_space(text));
}

/* Without a separator, columns are at least two spaces apart, which no name holds. */
static void split(Cells *cells, char *text, char separator)
{
	while (text && *(text = separator ? text : skip_space(text))) {
		char *end = separator ? strchr(text, separator) : strstr(text, "  ");

		if (end)
			*end++ = '\0';
		add_cell(cells, text);
		text = end;
	}
}

/* Takes a known title from the start of a heading, however far the next one is. */
static ReportColumn take_title(char **heading, char separator)
{
	for (size_t i = 0; i < G_N_ELEMENTS(titles); i++) {
		if (!g_str_has_prefix(*heading, titles[i].title))
			continue;
		char *end = *heading + strlen(titles[i].title);

		if (!*end || *end == ' ' || *end == separator) {
			*heading = end;
			return titles[i].column;
		}
	}
	char *end = separator ? strchr(*heading, separator) : strstr(*heading, "  ");
	*heading = end ? end : *heading + strlen(*heading);
	return COLUMN_OTHER_TEXT;
}

static char find_separator(const char *heading)
{
	const char *found = strpbrk(heading, ",;|\t!@^~");
	return found ? *found : '\0';
}

bool report_layout_parse(ReportLayout *layout, const char *heading, unsigned events)
{
	ReportLayout found = {.separator = find_separator(heading)};
	bool is_hierarchy = strstr(heading, " / ") != NULL;
	const char gaps[] = {' ', '/', found.separator, '\0'};
	unsigned known = 0, texts = 0;

	for (char *at = (char *)heading; *(at += strspn(at, gaps));) {
		ReportColumn column = take_title(&at, is_hierarchy ? '/' : found.separator);

		known += column != COLUMN_OTHER_TEXT;
		texts += !is_numeric(column);
		for (unsigned i = 0; i < (is_numeric(column) ? events : 1); i++) {
			if (found.count == REPORT_COLUMN_LIMIT)
				return false;
			found.columns[found.count++] = i == 0 ? column : COLUMN_OTHER_NUMBER;
		}
	}
	if (texts == 0 || found.count == texts || (known < 2 && found.columns[0] != COLUMN_SELF))
		return false;
	found.levels = is_hierarchy ? texts : 0;
	*layout = found;
	return true;
}

bool report_layout_has(const ReportLayout *layout, ReportColumn column)
{
	for (unsigned i = 0; i < layout->count; i++)
		if (layout->columns[i] == column)
			return true;
	return false;
}

static bool set_number(ReportRow *row, ReportColumn column, char **text)
{
	double ignored;

	switch (column) {
	case COLUMN_SELF:
		return scan_percentage(text, &row->self);
	case COLUMN_CHILDREN:
		return scan_percentage(text, &row->children);
	case COLUMN_SAMPLES:
		return row->has_samples = scan_decimal(text, &row->samples);
	case COLUMN_PERIOD:
		return row->has_period = scan_decimal(text, &row->period);
	default:
		return scan_percentage(text, &ignored) || scan_real(text, &ignored);
	}
}

static void set_text(ReportRow *row, ReportColumn column, char *text)
{
	const char *mark = column == COLUMN_SYMBOL ? find_mark(text) : NULL;
	size_t digits = strspn(text, "0123456789");

	row->others = row->others * 31 + g_str_hash(mark ? mark : text);
	row->in_kernel |= mark && mark[1] == 'k';
	if (column == COLUMN_COMMAND)
		row->command = digits > 0 && text[digits] == ':' ? text + digits + 1 : text;
	else if (column == COLUMN_OBJECT)
		row->object = text;
	else if (column == COLUMN_SYMBOL)
		row->symbol = mark ? mark + MARK_SIZE : text;
}

/* --verbose puts an address and a letter before the mark. This blanks them. */
static void erase_address(char *text)
{
	char *mark = find_mark(text);

	if (!mark || mark - text < 4 || mark[-1] != ' ' || mark[-2] == ' ' || mark[-3] != ' ')
		return;
	char *start = mark - 3;
	while (start > text && start[-1] == ' ')
		start--;
	while (start > text && (g_ascii_isxdigit(start[-1]) || start[-1] == 'x'))
		start--;
	if (g_str_has_prefix(start, "0x") || g_str_has_prefix(start, "0 "))
		memset(start, ' ', mark - start);
}

/* With no heading, or with spaces that a web page has collapsed: COMMAND OBJECT [.] SYMBOL. */
static bool guess_texts(ReportRow *row, char *text, char separator)
{
	char *mark = find_mark(text);
	Cells before = {0}, after = {0};

	if (mark && mark > text) {
		mark[-1] = '\0';
		char *space =
			separator || strstr(g_strchomp(text), "  ") ? NULL : strrchr(text, ' ');
		if (space)
			*space = '\0';
		split(&before, text, separator);
		split(&before, space ? space + 1 : NULL, 0);
	}
	split(&after, mark ? mark : text, separator);
	if (after.count == 0)
		return false;
	for (unsigned i = 0; i < before.count; i++)
		set_text(row, i + 1 == before.count ? COLUMN_OBJECT : COLUMN_COMMAND,
			 before.texts[i]);
	set_text(row, mark ? COLUMN_SYMBOL : COLUMN_OBJECT,
		 after.texts[mark ? 0 : after.count - 1]);
	if (mark && before.count == 0 && after.count > 1)
		set_text(row, COLUMN_OBJECT, after.texts[1]);
	return true;
}

static char *skip_gap(char *text, char separator)
{
	return text + strspn(text, (const char[]){' ', separator, '\0'});
}

static bool take_count(char **text, char separator, uint64_t *value)
{
	char *end = *text;

	if (!scan_decimal(&end, value) || skip_gap(end, separator) == end)
		return false;
	*text = skip_gap(end, separator);
	return true;
}

static bool guess_row(ReportRow *row, char *text)
{
	double second;

	text = skip_space(text);
	if (!scan_percentage(&text, &row->self))
		return false;
	char separator = find_separator((const char[]){text[strspn(text, " ")], '\0'});

	text = skip_gap(text, separator);
	if (scan_percentage(&text, &second)) {
		row->children = row->self;
		row->self = second;
		text = skip_gap(text, separator);
	}
	row->has_samples = take_count(&text, separator, &row->samples);
	row->has_period = row->has_samples && take_count(&text, separator, &row->period);
	return guess_texts(row, text, separator);
}

static bool set_cells(ReportRow *row, const ReportColumn *columns, unsigned count, Cells *cells)
{
	for (unsigned i = 0; i < MIN(count, cells->count); i++) {
		if (!is_numeric(columns[i]))
			set_text(row, columns[i], cells->texts[i]);
		else if (!set_number(row, columns[i], &cells->texts[i]))
			return false;
	}
	return cells->count >= count ||
	       (cells->count > 0 && columns[cells->count] == COLUMN_OTHER_TEXT);
}

bool report_row_parse(ReportRow *row, const ReportLayout *layout, char *line, unsigned level)
{
	unsigned next = 0;
	Cells cells = {0};

	*row = (ReportRow){.self = -1, .children = -1};
	erase_address(line);
	if (layout->count == 0)
		return guess_row(row, line);
	/* Numbers can be a single space apart, or hold a decimal comma amid commas. */
	for (; is_numeric(layout->columns[next]); next++) {
		line = skip_gap(line, layout->separator);
		if (!set_number(row, layout->columns[next], &line))
			return false;
	}
	if (*line != ' ' && *line != layout->separator)
		return false;
	line += strspn(line, " ");
	line += *line && *line == layout->separator;
	if (layout->levels > 0) {
		if (next + level < layout->count)
			set_text(row, layout->columns[next + level], line);
		return *line && next + level < layout->count;
	}
	if (!layout->separator && layout->count > next + 1 && !strstr(line, "  "))
		return find_mark(line) && guess_texts(row, line, 0);
	split(&cells, line, layout->separator);
	return set_cells(row, layout->columns + next, layout->count - next, &cells);
}

bool report_row_is_evident(const char *line)
{
	char *text = skip_space(line);
	double value;

	/* Without symbols, only the exact width of the first column tells a row from prose. */
	return scan_percentage(&text, &value) && !g_ascii_isalnum(*text) &&
	       (find_mark(text) || (text - line == 10 && g_str_has_prefix(text, "  ")));
}
