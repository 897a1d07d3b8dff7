#include "render/document.h"

#include "sys/text.h"

enum {
	LINE_WIDTH = 78,
	WIDEST_COLUMN = 56, /* a longer cell pushes only its own row to the right */
	MOST_COLUMNS = 16,
};

#define BOLD "\033[1m"
#define RED "\033[31m"
#define GREEN "\033[32m"
#define CYAN "\033[36m"
#define PLAIN "\033[m"

static size_t width_of(const char *text)
{
	size_t width = 0;

	for (; *text; text = g_utf8_next_char(text)) {
		gunichar character = g_utf8_get_char(text);

		if (!g_unichar_iszerowidth(character))
			width += g_unichar_iswide(character) ? 2 : 1;
	}
	return width;
}

static void append_repeated(GString *out, char character, size_t count)
{
	while (count--)
		g_string_append_c(out, character);
}

static void append_styled(Document *document, const char *style, const char *text)
{
	if (document->color && style && *text)
		g_string_append_printf(document->out, "%s%s" PLAIN, style, text);
	else
		g_string_append(document->out, text);
}

/* Continues a line that is `indent` wide so far, and indents the following ones as much. */
static void append_wrapped(Document *document, const char *style, const char *text, size_t indent)
{
	g_auto(GStrv) words = g_strsplit(text, " ", -1);
	size_t column = indent;

	for (char **word = words; *word; word++) {
		size_t width = width_of(*word);

		if (column > indent && column + 1 + width > LINE_WIDTH) {
			g_string_append_c(document->out, '\n');
			append_repeated(document->out, ' ', indent);
			column = indent;
		} else if (column > indent) {
			g_string_append_c(document->out, ' ');
			column++;
		}
		append_styled(document, style, *word);
		column += width;
	}
}

static void start_block(Document *document)
{
	if (document->out->len)
		g_string_append_c(document->out, '\n');
}

static void write_title(Document *document, const char *status, const char *text)
{
	g_autofree char *badge = g_ascii_strup(status, -1);
	g_autofree char *clean = text_clean_line(text, 0);
	g_autofree char *title = g_strconcat(badge, ": ", clean, NULL);

	start_block(document);
	append_wrapped(document, BOLD, title, 0);
	g_string_append_c(document->out, '\n');
	append_repeated(document->out, '=', MIN(width_of(title), LINE_WIDTH));
	g_string_append_c(document->out, '\n');
}

static void write_heading(Document *document, const char *text)
{
	g_autofree char *clean = text_clean_line(text, 0);

	start_block(document);
	append_styled(document, BOLD, clean);
	g_string_append_c(document->out, '\n');
	append_repeated(document->out, '-', MIN(width_of(clean), LINE_WIDTH));
	g_string_append_c(document->out, '\n');
}

static void write_paragraph(Document *document, const char *text)
{
	g_autofree char *clean = text_clean_line(text, 0);

	start_block(document);
	append_wrapped(document, NULL, clean, 0);
	g_string_append_c(document->out, '\n');
}

static void write_row(Document *document, const Table *table, const GArray *row,
		      const size_t *widths, ShortNames *names)
{
	GString *out = document->out;
	size_t column = 0;

	for (unsigned i = 0; i < MIN(row->len, MOST_COLUMNS); i++) {
		const Cell *cell = &g_array_index(row, Cell, i);
		const char *text = short_names_get(names, cell->text);
		size_t width = width_of(text), padding = widths[i] - MIN(width, widths[i]);
		bool right = table_column_is_numeric(table, i);

		append_repeated(out, ' ', right ? padding : 0);
		if (cell->kind == CELL_PROSE && column < LINE_WIDTH / 2)
			append_wrapped(document, NULL, text, column);
		else
			append_styled(document, cell->kind == CELL_LABEL ? BOLD : NULL, text);
		append_repeated(out, ' ', right ? 2 : padding + 2);
		column += width + padding + 2;
	}
	while (out->len && out->str[out->len - 1] == ' ')
		g_string_truncate(out, out->len - 1);
	g_string_append_c(out, '\n');
}

static void write_table(Document *document, const Table *table)
{
	g_autoptr(ShortNames) names = table_short_names(table, document->whole_names);
	size_t widths[MOST_COLUMNS] = {0};

	for (unsigned r = 0; r < table->rows->len; r++) {
		const GArray *row = table->rows->pdata[r];

		for (unsigned i = 0; i < MIN(row->len, MOST_COLUMNS); i++) {
			size_t width =
				width_of(short_names_get(names, g_array_index(row, Cell, i).text));

			widths[i] = MAX(widths[i], MIN(width, WIDEST_COLUMN));
		}
	}
	start_block(document);
	for (unsigned r = 0; r < table->rows->len; r++)
		write_row(document, table, table->rows->pdata[r], widths, names);
}

static void write_diff(Document *document, const char *text)
{
	static const char *const styles[] = {
		[DIFF_ADDED] = GREEN, [DIFF_REMOVED] = RED, [DIFF_HEADER] = CYAN};
	g_autofree char *clean = g_strchomp(text_clean(text));
	g_auto(GStrv) lines = g_strsplit(clean, "\n", -1);

	start_block(document);
	for (char **line = lines; *line; line++) {
		append_styled(document, styles[diff_line_kind(*line)], *line);
		g_string_append_c(document->out, '\n');
	}
}

const DocumentFormat document_text = {write_title, write_heading, write_paragraph, write_table,
				      write_diff};
