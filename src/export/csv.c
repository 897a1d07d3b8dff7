#include "export/csv.h"

#include "sys/text.h"

#include <math.h>
#include <string.h>

static void start_cell(Csv *csv)
{
	if (csv->row_started)
		g_string_append_c(csv->out, ',');
	csv->row_started = true;
}

/* Spreadsheets skip spaces and quotes, and some take the full-width signs as well. */
static bool starts_formula(const char *text)
{
	static const char *const signs[] = {"=",      "+",      "-",      "@",
					    "\uff1d", "\uff0b", "\uff0d", "\uff20"};

	text += strspn(text, " \"");
	for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
		if (strncmp(text, signs[i], strlen(signs[i])) == 0)
			return true;
	}
	return false;
}

void csv_text(Csv *csv, const char *text)
{
	start_cell(csv);
	if (!text)
		return;

	g_autofree char *line = text_clean_line(text, 0);
	g_string_append_c(csv->out, '"');
	for (const char *c = line; *c; c++) {
		/* Where the list separator is a semicolon, a cell starts after each one. */
		if ((c == line || c[-1] == ';') && starts_formula(c))
			g_string_append_c(csv->out, '\'');
		if (*c == '"')
			g_string_append_c(csv->out, '"');
		g_string_append_c(csv->out, *c);
	}
	g_string_append_c(csv->out, '"');
}

void csv_number(Csv *csv, double value)
{
	char text[G_ASCII_DTOSTR_BUF_SIZE];

	start_cell(csv);
	if (isfinite(value))
		g_string_append(csv->out,
				g_ascii_formatd(text, sizeof text,
						value == floor(value) ? "%.16g" : "%.7g", value));
}

void csv_time(Csv *csv, gint64 unix_seconds)
{
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(unix_seconds);
	g_autofree char *text = time && unix_seconds ? g_date_time_format_iso8601(time) : NULL;

	csv_text(csv, text);
}

void csv_end_row(Csv *csv)
{
	g_string_append(csv->out, "\r\n");
	csv->row_started = false;
}
