#include "job/reader.h"

#include "sys/text.h"

enum { MAX_MISTAKES = 50 };

void reader_mistake(Reader *reader, const Place *place, const char *format, ...)
{
	if (reader->mistakes->len > MAX_MISTAKES)
		return;

	va_list arguments;
	va_start(arguments, format);
	g_autofree char *cause = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	g_autofree char *where = place_describe(place);
	g_autofree char *message = g_strconcat(where, *where ? ": " : "", cause, NULL);
	Mistake mistake = {.message = text_clean_line(message, 2000)};

	if (reader->text)
		mistake.position = place_position(place, reader->text);
	g_array_append_val(reader->mistakes, mistake);
}

static int compare_mistakes(const void *one, const void *other)
{
	Position a = ((const Mistake *)one)->position, b = ((const Mistake *)other)->position;

	return a.line != b.line ? (int)a.line - (int)b.line : (int)a.column - (int)b.column;
}

void mistake_clear(void *mistake)
{
	g_free(((Mistake *)mistake)->message);
}

void reader_report_mistakes(Reader *reader, GError **error)
{
	g_autoptr(GString) report = g_string_new(NULL);

	g_array_sort(reader->mistakes, compare_mistakes);
	for (guint i = 0; i < MIN(reader->mistakes->len, MAX_MISTAKES); i++) {
		const Mistake *mistake = &g_array_index(reader->mistakes, Mistake, i);

		g_string_append_printf(report, "%s%s", i ? "\n" : "", reader->origin);
		if (reader->text)
			g_string_append_printf(report, ":%u:%u", mistake->position.line,
					       mistake->position.column);
		g_string_append_printf(report, ": %s", mistake->message);
	}
	if (reader->mistakes->len > MAX_MISTAKES)
		g_string_append_printf(report, "\n%s: there are more mistakes", reader->origin);
	error_set(error, "%s", report->str);
}
