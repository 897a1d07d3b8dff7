#include "profile/recording.h"
#include "profile/read/formats.h"

#include <inttypes.h>
#include <string.h>

enum { FIELD_LIMIT = 4, COUNTER_LIMIT = 256 };

typedef struct {
	Profile *profile;
	GPtrArray *objects, *functions, *locations, *stacks; /* in the file's order */
	ProfileEvent *event;
	ProfileCost stated_total; /* of that event */
	bool ended;
	/* The current line: its numbers come first, then its texts. */
	uint64_t numbers[FIELD_LIMIT];
	const char *texts[FIELD_LIMIT];
} Reader;

static void *numbered(const GPtrArray *things, uint64_t number)
{
	return number >= 1 && number <= things->len ? things->pdata[number - 1] : NULL;
}

static bool remember(GPtrArray *things, const void *thing)
{
	g_ptr_array_add(things, (void *)thing);
	return things->len <= READ_STACK_LIMIT;
}

static const char *unless_empty(const char *text)
{
	return *text ? text : NULL;
}

static bool read_run(Reader *reader)
{
	reader->profile->seconds = (double)reader->numbers[0] / 1e9;
	reader->profile->lost = reader->numbers[1];
	reader->profile->throttled = reader->numbers[2];
	reader->profile->truncated = reader->numbers[3] != 0;
	return true;
}

static bool read_origin(Reader *reader)
{
	Profile *profile = reader->profile;

	profile->origin.kernel_text = reader->numbers[0];
	profile->origin.kernel_release = profile_string(profile, reader->texts[0]);
	profile->origin.host = profile_string(profile, reader->texts[1]);
	return true;
}

static bool read_counter(Reader *reader)
{
	profile_count(reader->profile, reader->texts[0], reader->numbers[0]);
	return reader->profile->counters->len <= COUNTER_LIMIT;
}

static bool read_warning(Reader *reader)
{
	profile_warn(reader->profile, "%s", reader->texts[0]);
	return true;
}

static bool read_object(Reader *reader)
{
	const char *build_id = reader->texts[0];

	return build_id[strspn(build_id, "0123456789abcdef")] == '\0' &&
	       remember(reader->objects,
			profile_object(reader->profile, reader->texts[1], build_id));
}

static bool read_function(Reader *reader)
{
	const ProfileObject *object = numbered(reader->objects, reader->numbers[0]);

	return object &&
	       remember(reader->functions,
			profile_function(reader->profile, object, unless_empty(reader->texts[0]),
					 unless_empty(reader->texts[1]), reader->numbers[1]));
}

static bool read_location(Reader *reader)
{
	const ProfileFunction *function = numbered(reader->functions, reader->numbers[0]);

	return function && remember(reader->locations, profile_location(reader->profile, function,
									reader->numbers[1]));
}

static bool read_stack(Reader *reader)
{
	const ProfileLocation *location = numbered(reader->locations, reader->numbers[0]);
	const ProfileStack *caller = numbered(reader->stacks, reader->numbers[1]);

	return location && (caller || reader->numbers[1] == 0) &&
	       remember(reader->stacks, profile_stack(reader->profile, caller, location));
}

/* What the stated total has over the samples was omitted at the source, or is cut off. */
static void finish_event(Reader *reader)
{
	if (!reader->event)
		return;
	ProfileCost stated = reader->stated_total, found = reader->event->total;

	profile_event_omit(reader->event,
			   (ProfileCost){stated.samples - MIN(stated.samples, found.samples),
					 stated.weight - MIN(stated.weight, found.weight)});
}

static bool read_event(Reader *reader)
{
	finish_event(reader);
	reader->event = profile_event(reader->profile, reader->texts[1]);
	reader->event->period = reader->numbers[0];
	reader->stated_total = (ProfileCost){reader->numbers[1], reader->numbers[2]};
	for (size_t i = 0; i < G_N_ELEMENTS(recording_quality_names); i++) {
		if (g_str_equal(reader->texts[0], recording_quality_names[i])) {
			reader->event->quality = (ProfileSampleQuality)i;
			return true;
		}
	}
	return false;
}

static bool read_sample(Reader *reader)
{
	const ProfileStack *stack = numbered(reader->stacks, reader->numbers[0]);

	if (!stack || !reader->event)
		return false;
	profile_event_add(reader->event, stack,
			  (ProfileCost){reader->numbers[1], reader->numbers[2]});
	return true;
}

static bool read_inclusive(Reader *reader)
{
	const ProfileFunction *function = numbered(reader->functions, reader->numbers[0]);

	if (!function || !reader->event)
		return false;
	profile_event_add_inclusive(reader->event, function, reader->numbers[1]);
	return true;
}

static bool read_end(Reader *reader)
{
	reader->ended = true;
	return true;
}

typedef struct {
	const char *keyword;
	unsigned numbers, texts;
	bool (*read)(Reader *reader);
} LineKind;

static const LineKind line_kinds[] = {
	{"stack", 2, 0, read_stack},       {"sample", 3, 0, read_sample},
	{"location", 2, 0, read_location}, {"function", 2, 2, read_function},
	{"object", 0, 2, read_object},     {"inclusive", 2, 0, read_inclusive},
	{"event", 3, 2, read_event},       {"run", 4, 0, read_run},
	{"origin", 1, 2, read_origin},     {"counter", 1, 1, read_counter},
	{"warning", 0, 1, read_warning},   {"end", 0, 0, read_end},
};

static bool read_fields(Reader *reader, const LineKind *kind, char *fields)
{
	for (unsigned i = 0; i < kind->numbers; i++) {
		char *field = strsep(&fields, "\t");
		if (!field || !scan_decimal(&field, &reader->numbers[i]) || *field)
			return false;
	}
	for (unsigned i = 0; i < kind->texts; i++)
		reader->texts[i] = fields ? strsep(&fields, "\t") : "";
	return kind->read(reader);
}

static bool read_line(Reader *reader, char *line)
{
	const char *keyword = strsep(&line, "\t");

	for (size_t i = 0; i < G_N_ELEMENTS(line_kinds); i++)
		if (g_str_equal(keyword, line_kinds[i].keyword))
			return read_fields(reader, &line_kinds[i], line);
	return true;
}

static bool check_version(char *line, GError **error)
{
	char *tab = line ? strchr(line, '\t') : NULL, *number = tab ? tab + 1 : NULL;
	uint64_t version = 0;

	if (number && scan_decimal(&number, &version) && version > RECORDING_VERSION)
		return error_set(error,
				 "is a recording of version %" PRIu64
				 ", and this bisect reads up to "
				 "version %d; upgrade bisect",
				 version, RECORDING_VERSION);
	return version > 0 || error_set(error, "is a recording whose first line is damaged");
}

bool recording_read(Profile *profile, Lines *lines, GError **error)
{
	g_autoptr(GPtrArray) objects = g_ptr_array_new();
	g_autoptr(GPtrArray) functions = g_ptr_array_new();
	g_autoptr(GPtrArray) locations = g_ptr_array_new();
	g_autoptr(GPtrArray) stacks = g_ptr_array_new();
	Reader reader = {profile, objects, functions, locations, stacks};

	lines->verbatim = true;
	if (!check_version(lines_next(lines), error))
		return false;
	for (char *line; (line = lines_next(lines));) {
		if (reader.ended && *line)
			return error_set(error, "line %u follows the end of the recording",
					 lines->number);
		if (lines->unfinished && !g_str_equal(line, "end"))
			break;
		if (!read_line(&reader, line))
			return error_set(error, "line %u of the recording is damaged",
					 lines->number);
		if (!read_check_limits(profile, error))
			return false;
	}
	finish_event(&reader);
	profile->truncated |= !reader.ended;
	return true;
}
