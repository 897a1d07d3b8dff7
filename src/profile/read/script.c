/*
 * The text of `perf script`. A sample is a heading, "COMMAND PID [CPU] TIME: PERIOD EVENT:", and
 * frames, "ADDRESS SYMBOL+OFFSET (OBJECT)": one on the same line, or a chain below. With -F, any
 * field may be missing.
 */
#include "profile/read/formats.h"

#include <string.h>

enum {
	PERIOD_WIDTH = 10,
	/* Namesakes differ in where they start. These bits of that survive loading elsewhere. */
	PAGE_MASK = 0xfff,
	NAMESAKE_LIMIT = 16,
};

typedef struct {
	char *event; /* ends with a colon; or NULL */
	char *rest;
	uint64_t period;
	bool has_time;
} Heading;

typedef struct {
	uint64_t address, start;
	const char *symbol, *object;
	bool inlined, has_start;
} Frame;

/* What has been seen of one function of several with a name. */
typedef struct {
	uint64_t start, last;
} Extent;

typedef struct {
	Profile *profile;
	GHashTable *extents; /* from the first function of each name to an array of Extent */
	ProfileEvent *event; /* of the sample in hand; NULL between samples */
	uint64_t period;
	GPtrArray *chain;             /* of ProfileLocation, the sampled one first */
	const ProfileLocation *alone; /* the frame on the heading's line */
	bool last_was_inlined;
	uint64_t last_address;
	bool names_objects, skips_frames;
} Reader;

static char *word_end(const char *word)
{
	return (char *)word + strcspn(word, " \t");
}

static bool is_time(const char *word)
{
	size_t whole = strspn(word, "0123456789");
	size_t fraction = word[whole] == '.' ? strspn(word + whole + 1, "0123456789") : 0;
	const char *colon = word + whole + 1 + fraction;

	return whole > 0 && fraction > 0 && *colon == ':' && colon + 1 == word_end(word);
}

static bool is_event(const char *word)
{
	return *word && word_end(word)[-1] == ':' && g_ascii_isalnum(*word);
}

static void parse_after_time(Heading *heading, char *word)
{
	char *end = word;
	uint64_t number;

	/* Without an event, the number could as well be an address. */
	if (scan_decimal(&end, &number) && end == word_end(word) && is_event(skip_space(end))) {
		heading->period = number;
		word = skip_space(end);
	}
	heading->event = is_event(word) ? word : NULL;
	heading->rest = heading->event ? word_end(word) : word;
	heading->has_time = true;
}

/* A command's name can hold anything, so the search is for the fields after it. */
static bool parse_heading(Heading *heading, char *line)
{
	uint64_t period = 0;

	*heading = (Heading){0};
	for (char *gap = line, *word; *(word = skip_space(gap)); gap = word_end(word)) {
		char *end = word;

		if (is_time(word)) {
			*heading = (Heading){0};
			parse_after_time(heading, skip_space(word_end(word)));
			return true;
		}
		if (!heading->event && is_event(word))
			*heading = (Heading){word, word_end(word), period, false};
		/* Only its width tells a period from a process id. */
		if (!scan_decimal(&end, &period) || end != word_end(word) ||
		    end - gap < PERIOD_WIDTH)
			period = 0;
	}
	return heading->event != NULL;
}

/* Both names may hold spaces and brackets. Gives the space before the object's, or NULL. */
static char *find_object(char *text)
{
	char *at = text + strlen(text);
	int depth = 0;

	if (at == text || at[-1] != ')')
		return NULL;
	while (--at > text) {
		depth += (*at == ')') - (*at == '(');
		if (depth == 0)
			return at[-1] == ' ' ? at - 1 : NULL;
	}
	return NULL;
}

/* Fields such as "insn" and "iregs" follow the object. */
static void drop_later_fields(char *text)
{
	char *object = strstr(text, " (/") ? strstr(text, " (/") : strstr(text, " ([");
	char *end = object && !find_object(text) ? strstr(object, ") ") : NULL;

	if (end)
		end[1] = '\0';
}

static void split_offset(Frame *frame, char *symbol)
{
	char *plus = g_strrstr(symbol, "+0x"), *end = plus ? plus + strlen("+0x") : NULL;
	uint64_t offset;

	if (plus && scan_hexadecimal(&end, &offset) && !*end) {
		*plus = '\0';
		frame->start = frame->address - offset;
		frame->has_start = true;
	}
	frame->symbol = *symbol && !g_str_equal(symbol, PROFILE_UNKNOWN) ? symbol : NULL;
}

static char *after_address(char *text, uint64_t *address)
{
	text = skip_space(text);
	return scan_hexadecimal(&text, address) && text == word_end(text) ? text : NULL;
}

/* Cuts the text into pieces. */
static bool parse_frame(Frame *frame, char *text)
{
	*frame = (Frame){.object = ""};
	text = after_address(text, &frame->address);
	if (!text)
		return false;

	drop_later_fields(text);
	char *space = find_object(text);
	if (space) {
		text[strlen(text) - 1] = '\0';
		*space = '\0';
		frame->inlined = g_str_equal(space + 2, "inlined");
		frame->object = frame->inlined ? PROFILE_UNKNOWN : space + 2;
	}
	/* Of two addresses, the first is that of data. */
	uint64_t second;
	char *after_second = after_address(text, &second);
	if (after_second && *after_second) {
		frame->address = second;
		text = after_second;
	}
	split_offset(frame, skip_space(text));
	return true;
}

/* 0 for the first function of a name, 1 for the next that does not overlap it, and so on. */
static unsigned number_namesake(Reader *reader, const ProfileFunction *first, const Frame *frame)
{
	GArray *extents = g_hash_table_lookup(reader->extents, first);
	Extent seen = {frame->start, frame->address};

	if (!extents) {
		extents = g_array_new(FALSE, FALSE, sizeof(Extent));
		g_hash_table_insert(reader->extents, (void *)first, extents);
	}
	for (unsigned i = 0; i < extents->len; i++) {
		const Extent *known = &g_array_index(extents, Extent, i);

		if (((known->start ^ seen.start) & PAGE_MASK) == 0 ||
		    (seen.start <= known->last && known->start <= seen.last))
			return i;
	}
	if (extents->len < NAMESAKE_LIMIT)
		g_array_append_val(extents, seen);
	return extents->len - 1;
}

static const ProfileLocation *locate(Reader *reader, const Frame *frame)
{
	Profile *profile = reader->profile;
	const ProfileObject *object = profile_object(profile, frame->object, NULL);
	const ProfileFunction *function = profile_function(profile, object, frame->symbol, NULL, 0);
	unsigned number =
		frame->symbol && frame->has_start ? number_namesake(reader, function, frame) : 0;

	if (number > 0)
		function = profile_function(profile, object, frame->symbol, NULL, number);
	reader->names_objects |= frame->object[0] != '\0';
	return profile_location(reader->profile, function, PROFILE_NO_OFFSET);
}

static void end_sample(Reader *reader)
{
	GPtrArray *chain = reader->chain;

	if (reader->event) {
		if (chain->len == 0)
			g_ptr_array_add(chain, (void *)reader->alone);
		if (!chain->pdata[0])
			chain->pdata[0] =
				(void *)locate(reader, &(Frame){.object = PROFILE_UNKNOWN});
		read_add_sample(reader->event,
				profile_stack_of(reader->profile, (void *)chain->pdata, chain->len),
				MAX(reader->period, 1));
	}
	*reader = (Reader){.profile = reader->profile,
			   .extents = reader->extents,
			   .chain = chain,
			   .names_objects = reader->names_objects};
	g_ptr_array_set_size(chain, 0);
}

static void start_sample(Reader *reader, Heading heading)
{
	Frame frame;

	end_sample(reader);
	reader->skips_frames =
		g_str_has_prefix(heading.event ? heading.event : heading.rest, "PERF_RECORD_");
	if (reader->skips_frames)
		return;
	if (heading.event)
		heading.rest[-1] = '\0';
	reader->event = profile_event(reader->profile, heading.event ? heading.event : "samples");
	reader->period = heading.period;
	if (parse_frame(&frame, heading.rest))
		reader->alone = locate(reader, &frame);
}

/* An inlined frame gives way to the function that holds it, which follows with its address. */
static void add_frame(Reader *reader, const Frame *frame)
{
	GPtrArray *chain = reader->chain;

	if (!reader->event)
		reader->event = profile_event(reader->profile, "samples");
	if (reader->last_was_inlined && reader->last_address == frame->address)
		g_ptr_array_remove_index(chain, chain->len - 1);
	if (chain->len == PROFILE_MAX_DEPTH)
		g_ptr_array_remove_index(chain, chain->len - 1);
	g_ptr_array_add(chain, (void *)locate(reader, frame));
	reader->last_was_inlined = frame->inlined;
	reader->last_address = frame->address;
}

static void read_line(Reader *reader, char *line)
{
	bool indented = *line == ' ' || *line == '\t';
	bool in_chain = reader->event && !reader->alone && indented;
	Heading heading;
	Frame frame;

	if (*line != '\t' && parse_heading(&heading, line) &&
	    (heading.has_time || (!in_chain && script_is_line(line)))) {
		start_sample(reader, heading);
	} else if (!indented) {
		end_sample(reader);
	} else if (!reader->skips_frames && parse_frame(&frame, line)) {
		bool headless = !reader->event && *line != '\t';

		add_frame(reader, &frame);
		if (headless)
			end_sample(reader);
	}
}

bool script_is_line(char *line)
{
	Heading heading;
	uint64_t address;

	if (*line != '\t' && parse_heading(&heading, line)) {
		if (heading.has_time)
			return true;
		/* Prose has colons too. */
		if (!*heading.rest)
			return heading.period > 0 ||
			       (heading.event >= line + 2 && g_ascii_isdigit(heading.event[-2]));
		return g_str_has_prefix(heading.rest, "  ") &&
		       after_address(heading.rest, &address);
	}
	const char *rest = after_address(line, &address);
	/* An address fills 16 columns. */
	return rest && rest - line >= 16 && g_ascii_isspace(*line);
}

static bool is_cut_off(const Reader *reader, const Lines *lines, char *line)
{
	return lines->unfinished && *line &&
	       (input_was_cut_short(lines->input) || (reader->names_objects && !find_object(line)));
}

bool script_read(Profile *profile, Lines *lines, GError **error)
{
	g_autoptr(GPtrArray) chain = g_ptr_array_new();
	g_autoptr(GHashTable) extents =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	Reader reader = {.profile = profile, .extents = extents, .chain = chain};

	for (char *line; (line = lines_next(lines));) {
		line = line_unquote(line);
		if (is_cut_off(&reader, lines, line)) {
			profile->truncated = true;
			if (chain->len == 0 && !reader.alone)
				reader.event = NULL;
			break;
		}
		if (*line != '#')
			read_line(&reader, line);
		if (!read_check_limits(profile, error))
			return false;
	}
	end_sample(&reader);
	return true;
}
