/*
 * The files of callgrind and cachegrind, after "Callgrind Format Specification" in Valgrind's
 * manual. All parts are summed, and so are files that were joined end to end. Each event that was
 * counted is one sample.
 */
#include "sys/text.h"
#include "profile/read/callgrind/contexts.h"
#include "profile/read/formats.h"

#include <inttypes.h>
#include <string.h>

typedef enum { NAME_OBJECT, NAME_FILE, NAME_FUNCTION, NAME_KINDS } NameKind;

/* Valgrind's own tools end each part with its sums, so a part without them is cut short. */
typedef enum { WRITER_UNNAMED, WRITER_CALLGRIND, WRITER_CACHEGRIND, WRITER_OTHER } Writer;

typedef struct {
	unsigned event; /* its index in the profile */
	ProfileCost sum;
	uint64_t summary;
} Column;

typedef struct {
	Profile *profile;
	Lines *lines;
	Contexts *contexts;
	GStringChunk *strings;
	GHashTable *names[NAME_KINDS]; /* by the number that stands for each */
	Writer writer;
	unsigned positions; /* numbers before the costs */
	GArray *columns;    /* of Column; empty outside a part */
	const char *own[NAME_KINDS], *called[NAME_KINDS];
	const char *inlined_file;
	Context *context; /* NULL: look it up anew */
	bool in_call;     /* the next costs are those of a call */
	unsigned parts, first_part;
	bool is_one_thread, reaches_exit;
} Reader;

static void reader_clear(Reader *reader)
{
	contexts_free(reader->contexts);
	g_string_chunk_free(reader->strings);
	g_array_unref(reader->columns);
	for (int kind = 0; kind < NAME_KINDS; kind++)
		g_hash_table_unref(reader->names[kind]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

bool callgrind_is_line(const char *line)
{
	return g_str_equal(line, "# callgrind format") ||
	       (g_str_has_prefix(line, "events:") &&
		g_ascii_isalpha(*skip_space(line + strlen("events:"))));
}

static bool refuse(const Reader *reader, const char *cause, GError **error)
{
	g_autofree char *shown = text_clean_line(reader->lines->text->str, 60);
	return error_set(error, "line %u %s: \"%s\"", reader->lines->number, cause, shown);
}

static bool scan_word(char **text, uint64_t *value)
{
	char *end = *text;
	bool is_hexadecimal = end[0] == '0' && end[1] == 'x';

	end += is_hexadecimal ? 2 : 0;
	if (!(is_hexadecimal ? scan_hexadecimal(&end, value) : scan_decimal(&end, value)) ||
	    (*end && skip_space(end) == end))
		return false;
	*text = skip_space(end);
	return true;
}

/* Costs that are left out are 0, and so is cachegrind's dot. */
static bool scan_cost(char **text, uint64_t *cost)
{
	*cost = 0;
	if (**text == '.' && strchr(" \t", (*text)[1])) {
		*text = skip_space(*text + 1);
		return true;
	}
	return !**text || scan_word(text, cost);
}

/* Costs are kept by function, so a position is only checked. */
static bool skip_position(char **text)
{
	uint64_t number;

	if (**text == '*') {
		*text = skip_space(*text + 1);
		return true;
	}
	*text += **text == '+' || **text == '-';
	return scan_word(text, &number);
}

static ContextKey key_of(const Reader *reader, const char *const names[NAME_KINDS])
{
	return (ContextKey){names[NAME_OBJECT], names[NAME_FILE],
			    names[NAME_FUNCTION] ? names[NAME_FUNCTION] : "",
			    reader->writer == WRITER_CALLGRIND};
}

/* A callee's object and file hold for one call, and are otherwise those of the calling line. */
static ContextKey take_callee(Reader *reader)
{
	ContextKey callee = key_of(reader, reader->called);

	callee.object = callee.object ? callee.object : reader->own[NAME_OBJECT];
	callee.file = callee.file ? callee.file : reader->inlined_file;
	reader->called[NAME_OBJECT] = reader->called[NAME_FILE] = NULL;
	reader->in_call = false;
	return callee;
}

static bool read_costs(Reader *reader, char *text, GError **error)
{
	bool is_call = reader->in_call;

	if (reader->columns->len == 0)
		return refuse(reader, "has costs, but no \"events:\" line says of what", error);
	if (!reader->context)
		reader->context = contexts_get(reader->contexts, key_of(reader, reader->own),
					       reader->profile->events->len, error);
	if (!reader->context)
		return false;
	bool counts = !is_call || !context_is_own_callee(reader->context, take_callee(reader));

	for (unsigned i = 0; i < reader->positions; i++)
		if (!skip_position(&text))
			return refuse(reader, "does not start with a position", error);
	for (unsigned i = 0; i < reader->columns->len && *text; i++) {
		Column *column = &g_array_index(reader->columns, Column, i);
		uint64_t cost;

		if (!scan_cost(&text, &cost))
			return refuse(reader,
				      *text == '-' ? "has a cost below zero, as in a difference; "
						     "give both profiles to bisect diff"
						   : "has a cost that is not a whole number",
				      error);
		if (!is_call) {
			context_add_self(reader->context, column->event, cost);
			profile_cost_add(&column->sum, (ProfileCost){cost, cost});
		} else if (counts) {
			context_add_call(reader->context, column->event, cost);
		}
	}
	return !*text || refuse(reader, "has more costs than there are events", error);
}

/* "name", "(7) name", which also defines 7, or "(7)". NULL if that is not defined. */
static const char *read_name(Reader *reader, NameKind kind, char *text)
{
	char *end = text + (*text == '(');
	uint64_t number;

	if (end == text || !scan_decimal(&end, &number) || *end != ')')
		return g_string_chunk_insert_const(reader->strings, text);
	end = skip_space(end + 1);
	if (*end)
		g_hash_table_insert(reader->names[kind], g_memdup2(&number, sizeof number),
				    g_string_chunk_insert_const(reader->strings, end));
	return g_hash_table_lookup(reader->names[kind], &number);
}

static bool read_specification(Reader *reader, const char *key, char *value, GError **error)
{
	const char *unused;
	const struct {
		const char *key;
		NameKind kind;
		const char **name;
	} keys[] = {
		{"fn", NAME_FUNCTION, &reader->own[NAME_FUNCTION]},
		{"fl", NAME_FILE, &reader->own[NAME_FILE]},
		{"ob", NAME_OBJECT, &reader->own[NAME_OBJECT]},
		{"fi", NAME_FILE, &reader->inlined_file},
		{"fe", NAME_FILE, &reader->inlined_file},
		{"cfn", NAME_FUNCTION, &reader->called[NAME_FUNCTION]},
		{"cfi", NAME_FILE, &reader->called[NAME_FILE]},
		{"cfl", NAME_FILE, &reader->called[NAME_FILE]},
		{"cob", NAME_OBJECT, &reader->called[NAME_OBJECT]},
		/* The target of a jump may be where a number is defined. */
		{"jfi", NAME_FILE, &unused},
		{"jfn", NAME_FUNCTION, &unused},
	};

	reader->in_call = g_str_has_prefix(key, "calls=");
	if (reader->in_call || g_str_has_prefix(key, "jump=") || g_str_has_prefix(key, "jcnd="))
		return true;
	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
		if (!g_str_has_prefix(key, keys[i].key) || key[strlen(keys[i].key)] != '=')
			continue;
		*keys[i].name = read_name(reader, keys[i].kind, value);
		if (!*keys[i].name)
			return refuse(reader, "uses a number that no line has defined", error);
		if (keys[i].name == &reader->own[NAME_FILE])
			reader->inlined_file = reader->own[NAME_FILE];
		if (keys[i].name == &reader->own[keys[i].kind])
			reader->context = NULL;
		return true;
	}
	return refuse(reader, "is not in callgrind's format", error);
}

/* A part that ends without its totals. */
static void end_part(Reader *reader)
{
	bool is_cut = reader->writer == WRITER_CALLGRIND || reader->writer == WRITER_CACHEGRIND;

	for (unsigned i = 0; i < reader->columns->len; i++) {
		const Column *column = &g_array_index(reader->columns, Column, i);
		uint64_t rest = column->summary - MIN(column->summary, column->sum.weight);

		reader->profile->truncated |= is_cut;
		profile_event_omit(reader->profile->events->pdata[column->event],
				   (ProfileCost){rest, rest});
	}
	g_array_set_size(reader->columns, 0);
}

static bool read_events(Reader *reader, char *names, GError **error)
{
	end_part(reader);
	reader->context = NULL;
	reader->parts++;
	for (char *name; (name = strsep(&names, " \t"));) {
		Column column = {0};

		if (!*name)
			continue;
		ProfileEvent *event = profile_event(reader->profile, name);
		event->period = 1;
		g_ptr_array_find(reader->profile->events, event, &column.event);
		if (g_array_append_val(reader->columns, column)->len > READ_EVENT_LIMIT)
			return error_set(error, "holds more than %d events", READ_EVENT_LIMIT);
	}
	return read_check_limits(reader->profile, error);
}

static bool read_sums(Reader *reader, char *text, bool are_totals, GError **error)
{
	for (unsigned i = 0; i < reader->columns->len; i++) {
		Column *column = &g_array_index(reader->columns, Column, i);
		const ProfileEvent *event = reader->profile->events->pdata[column->event];

		if (!scan_cost(&text, &column->summary))
			return refuse(reader, "has a sum that is not a whole number", error);
		if (are_totals && column->summary != column->sum.weight)
			return error_set(error,
					 "line %u gives a total of %" PRIu64
					 " %s, but the costs add up to %" PRIu64
					 "; lines are lost, or two processes wrote the file",
					 reader->lines->number, column->summary, event->name,
					 column->sum.weight);
	}
	if (are_totals)
		g_array_set_size(reader->columns, 0);
	return true;
}

static void start_file(Reader *reader, Writer writer)
{
	end_part(reader);
	reader->writer = writer;
	reader->positions = 1;
	memset(reader->own, 0, sizeof reader->own);
}

static void read_description(Reader *reader, const char *text)
{
	/* Callgrind has named itself by now, and describes the caches once. */
	if (g_str_has_prefix(text, "I1 cache:") && reader->writer != WRITER_CALLGRIND)
		start_file(reader, WRITER_CACHEGRIND);
	reader->reaches_exit |= g_str_equal(text, "Trigger: Program termination");
}

static bool read_header(Reader *reader, const char *key, char *value, GError **error)
{
	uint64_t number = 0;

	if (g_str_has_prefix(key, "events:"))
		return read_events(reader, value, error);
	if (g_str_has_prefix(key, "totals:"))
		return read_sums(reader, value, true, error);
	if (g_str_has_prefix(key, "summary:"))
		return read_sums(reader, value, reader->writer == WRITER_CACHEGRIND, error);
	if (g_str_has_prefix(key, "version:") && (!scan_decimal(&value, &number) || number > 1))
		return refuse(reader, "has a version of callgrind's format later than 1", error);

	if (g_str_has_prefix(key, "creator:"))
		start_file(reader,
			   g_str_has_prefix(value, "callgrind-") ? WRITER_CALLGRIND : WRITER_OTHER);
	else if (g_str_has_prefix(key, "cmd:") && reader->writer == WRITER_UNNAMED)
		reader->writer = WRITER_CACHEGRIND; /* without its cache simulation */
	else if (g_str_has_prefix(key, "desc:"))
		read_description(reader, value);
	else if (g_str_has_prefix(key, "positions:"))
		reader->positions =
			!!strstr(value, "instr") + !!strstr(value, "bb") + !!strstr(value, "line");
	else if (g_str_has_prefix(key, "part:") && scan_decimal(&value, &number))
		reader->first_part = (unsigned)MIN(reader->first_part, number);
	reader->is_one_thread |= g_str_has_prefix(key, "thread:");
	return true;
}

static bool read_line(Reader *reader, char *line, GError **error)
{
	char *mark = line + strspn(line, G_CSET_a_2_z);

	if (!*line || *line == '#')
		return true;
	if (g_ascii_isdigit(*line) || strchr("+-*", *line))
		return read_costs(reader, line, error);
	if (reader->in_call)
		return refuse(reader, "should have the costs of the call before it", error);
	if (*mark == '=')
		return read_specification(reader, line, skip_space(mark + 1), error);
	if (*mark == ':' && mark > line)
		return read_header(reader, line, skip_space(mark + 1), error);
	return refuse(reader, "is not in callgrind's format", error);
}

bool callgrind_read(Profile *profile, Lines *lines, GError **error)
{
	g_auto(Reader) reader = {.profile = profile,
				 .lines = lines,
				 .contexts = contexts_new(),
				 .strings = g_string_chunk_new(4096),
				 .positions = 1,
				 .columns = g_array_new(FALSE, FALSE, sizeof(Column)),
				 .first_part = G_MAXUINT};

	for (int kind = 0; kind < NAME_KINDS; kind++)
		reader.names[kind] =
			g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	for (char *line; (line = lines_next(lines));) {
		g_autoptr(GError) failure = NULL;

		if (read_line(&reader, skip_space(line), &failure))
			continue;
		if (!lines->unfinished) {
			g_propagate_error(error, g_steal_pointer(&failure));
			return false;
		}
		profile->truncated = true;
	}
	profile->truncated |= reader.in_call;
	end_part(&reader);
	if (reader.writer == WRITER_CALLGRIND && !profile->truncated &&
	    ((reader.first_part > 1 && reader.first_part != G_MAXUINT) || !reader.reaches_exit ||
	     (reader.is_one_thread && reader.parts == 1)))
		profile_warn(profile, "this may be only a part of its run; join the files of one "
				      "run with cat");
	return contexts_fill_profile(reader.contexts, profile, error);
}
