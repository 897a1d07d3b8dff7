#include "render/document.h"
#include "render/html.h"

/* A page names a class of page.css. Mail clients drop style sheets, so mail spells it out. */
typedef struct {
	const char *class, *inline_css;
} Style;

#define MONO "font-family:Menlo,Consolas,monospace;font-size:13px;"
#define CELL "padding:3px 14px 3px 0;vertical-align:baseline;"
#define BADGE "color:#fff;font-size:12px;padding:3px 8px;border-radius:4px;vertical-align:2px;"

static const Style cell_styles[] = {
	[CELL_TEXT] = {"text", CELL},
	[CELL_LABEL] = {"label", CELL "text-align:left;color:#59636e;white-space:nowrap"},
	[CELL_PROSE] = {"prose", CELL "overflow-wrap:anywhere"},
	[CELL_CODE] = {"code", CELL MONO "overflow-wrap:anywhere"},
	[CELL_SYMBOL] = {"code symbol", CELL MONO "overflow-wrap:anywhere"},
	[CELL_COMMAND] = {"command", "padding:6px 8px;background:#f0f2f5;color:#1f2328;" MONO},
	[CELL_NUMBER] = {"number", CELL "text-align:right;white-space:nowrap"},
};

static void open_tag(Document *document, const char *tag, Style style)
{
	if (document->format == &document_mail)
		html_add(document->out, "<%s style=\"%s\">", tag, style.inline_css);
	else
		html_add(document->out, "<%s class=\"%s\">", tag, style.class);
}

static Style badge_style(const char *status)
{
	if (g_str_equal(status, "confirmed"))
		return (Style){"badge confirmed", BADGE "background:#b42318"};
	if (g_str_equal(status, "narrowed") || g_str_equal(status, "gradual") ||
	    g_str_equal(status, "unproven"))
		return (Style){"badge unpinned", BADGE "background:#9a6700"};
	return (Style){"badge", BADGE "background:#59636e"};
}

static void write_title(Document *document, const char *status, const char *text)
{
	open_tag(document, "h1", (Style){"verdict", "font-size:19px;overflow-wrap:anywhere"});
	open_tag(document, "span", badge_style(status));
	html_add(document->out, "%s</span> %s</h1>\n", status, text);
}

static void write_heading(Document *document, const char *text)
{
	open_tag(document, "h2",
		 (Style){"section", "font-size:16px;margin:24px 0 8px;overflow-wrap:anywhere;"
				    "border-bottom:1px solid #d1d9e0"});
	html_add(document->out, "%s</h2>\n", text);
}

static void write_paragraph(Document *document, const char *text)
{
	html_add(document->out, "<p>%s</p>\n", text);
}

static bool has_heading(const GArray *headings, unsigned column, const char *text)
{
	return column < headings->len &&
	       g_str_equal(g_array_index(headings, Cell, column).text, text);
}

/* Beside their change, a narrow window does without the two costs. */
static bool is_spare(const Table *table, unsigned column)
{
	const GArray *headings = table->rows->pdata[0];

	return table->has_headings && ((has_heading(headings, column, "Before") &&
					has_heading(headings, column + 2, "Change")) ||
				       (has_heading(headings, column, "After") &&
					has_heading(headings, column + 1, "Change")));
}

static void write_cell(Document *document, const Table *table, const GArray *row, unsigned column,
		       ShortNames *names)
{
	static const Style numeric_label = {"label number", CELL "text-align:right;color:#59636e"};
	const Cell *cell = &g_array_index(row, Cell, column);
	bool is_label = cell->kind == CELL_LABEL;
	const char *tag = is_label ? "th" : "td";
	Style style = is_label && table_column_is_numeric(table, column) ? numeric_label
									 : cell_styles[cell->kind];
	g_autofree char *class =
		g_strconcat(style.class, is_spare(table, column) ? " spare" : "", NULL);

	open_tag(document, tag, (Style){class, style.inline_css});
	html_name(document->out, cell->link, short_names_get(names, cell->text), cell->text);
	html_add(document->out, "</%s>", tag);
}

static void write_table(Document *document, const Table *table)
{
	g_autoptr(ShortNames) names = table_short_names(table, document->whole_names);

	open_tag(document, "div", (Style){"scroll", "overflow-x:auto;margin:8px 0"});
	open_tag(document, "table",
		 (Style){table->has_headings ? "grid" : "facts",
			 "border-collapse:collapse;font-size:14px"});
	for (unsigned r = 0; r < table->rows->len; r++) {
		const GArray *row = table->rows->pdata[r];

		html_add(document->out, "\n<tr>");
		for (unsigned i = 0; i < row->len; i++)
			write_cell(document, table, row, i, names);
		html_add(document->out, "</tr>");
	}
	html_add(document->out, "\n</table></div>\n");
}

static void write_diff(Document *document, const char *text)
{
	static const Style styles[] = {
		[DIFF_ADDED] = {"added", "color:#116329"},
		[DIFF_REMOVED] = {"removed", "color:#b42318"},
		[DIFF_HEADER] = {"hunk", "color:#0550ae"},
	};
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

	open_tag(document, "pre",
		 (Style){"diff",
			 MONO "background:#f6f8fa;color:#1f2328;padding:10px;overflow-x:auto"});
	for (char **line = lines; *line; line++) {
		DiffLine kind = diff_line_kind(*line);

		if (kind == DIFF_CONTEXT) {
			html_add(document->out, "%s", *line);
		} else {
			open_tag(document, "span", styles[kind]);
			html_add(document->out, "%s</span>", *line);
		}
		if (line[1])
			g_string_append_c(document->out, '\n');
	}
	html_add(document->out, "</pre>\n");
}

const DocumentFormat document_mail = {write_title, write_heading, write_paragraph, write_table,
				      write_diff};
const DocumentFormat document_page = {write_title, write_heading, write_paragraph,
				      write_table, write_diff,    .has_figures = true};
