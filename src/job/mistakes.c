#include "job/reader.h"

#include "sys/text.h"

enum { MAX_MISTAKES = 50 };

static void mistake_clear(void *mistake)
{
	g_free(((Mistake *)mistake)->message);
}

GArray *mistakes_new(void)
{
	GArray *mistakes = g_array_new(FALSE, FALSE, sizeof(Mistake));

	g_array_set_clear_func(mistakes, mistake_clear);
	return mistakes;
}

const char *reader_folder(const Reader *reader, const Place *place)
{
	return reader->files ? job_files_owner(reader->files, place)->folder : "/";
}

static JobOrigin trace(const Reader *reader, const Place *place)
{
	return reader->files ? job_files_trace(reader->files, place)
			     : (JobOrigin){.description = place_describe(place)};
}

static int rank(const JobFile *file)
{
	return file ? (int)file->index : JOB_MAX_FILES;
}

static int compare_mistakes(const void *one, const void *other)
{
	const Mistake *a = one, *b = other;

	if (a->file != b->file)
		return rank(a->file) - rank(b->file);
	if (a->position.line != b->position.line)
		return (int)a->position.line - (int)b->position.line;
	return (int)a->position.column - (int)b->position.column;
}

/* A default is read for each benchmark, and the whole job for each member of its matrix. */
static void add_once(Reader *reader, JobOrigin origin, const char *cause)
{
	const char *where = origin.description;
	g_autofree char *message = g_strconcat(where, *where ? ": " : "", cause, NULL);
	Mistake mistake = {origin.file, origin.position, text_clean_line(message, 2000)};

	g_free(origin.description);
	for (guint i = 0; i < reader->mistakes->len; i++) {
		const Mistake *known = &g_array_index(reader->mistakes, Mistake, i);

		if (known->file == mistake.file && g_str_equal(known->message, mistake.message)) {
			mistake_clear(&mistake);
			return;
		}
	}
	g_array_append_val(reader->mistakes, mistake);
}

void reader_mistake(Reader *reader, const Place *place, const char *format, ...)
{
	if (reader->mistakes->len > MAX_MISTAKES)
		return;

	va_list arguments;
	va_start(arguments, format);
	g_autofree char *cause = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	add_once(reader, trace(reader, place), cause);
}

void reader_mistake_of_key(Reader *reader, const Place *member, const char *cause)
{
	if (reader->mistakes->len > MAX_MISTAKES)
		return;

	JobOrigin origin = trace(reader, member);
	size_t length = strlen(origin.description), own = strlen(member->key) + 1;
	origin.description[length - MIN(length, own)] = '\0';
	add_once(reader, origin, cause);
}

bool reader_check_mistakes(Reader *reader, GError **error)
{
	g_autoptr(GString) report = g_string_new(NULL);

	g_array_sort(reader->mistakes, compare_mistakes);
	for (guint i = 0; i < reader->mistakes->len; i++) {
		const Mistake *mistake = &g_array_index(reader->mistakes, Mistake, i);

		g_string_append_printf(report, "%s%s", i ? "\n" : "",
				       mistake->file ? mistake->file->path : "stored job");
		if (mistake->file && i < MAX_MISTAKES)
			g_string_append_printf(report, ":%u:%u", mistake->position.line,
					       mistake->position.column);
		g_string_append_printf(report, ": %s",
				       i < MAX_MISTAKES ? mistake->message
							: "there are more mistakes");
	}
	return report->len == 0 || error_set(error, "%s", report->str);
}
