/* The layout of perf.data as a file and as a pipe. Both are read from front to back. */
#include "profile/read/perf/stream.h"

#include <inttypes.h>

enum {
	MAGIC_SIZE = 8,
	PIPE_HEADER_SIZE = 16,
	FILE_HEADER_SIZE = 104,
	SECTION_SIZE = 16,
	SECTION_LIMIT = 128 << 20,
	FEATURE_COUNT = 256,
	FEATURE_HOST = 3,
};

typedef struct {
	uint64_t offset, size;
} Section;

typedef struct {
	uint64_t attribute_size;
	Section attributes, data;
	bool features[FEATURE_COUNT];
} FileHeader;

/* Passes over what perf or its command printed before the header of a pipe. */
static void skip_leading_text(Input *input)
{
	static const char header[PIPE_HEADER_SIZE] = "PERFILE2\x10";

	input_want(input, UINT16_MAX);
	const uint8_t *start = input->available
				       ? memmem(input->next, MIN(input->available, UINT16_MAX),
						header, sizeof header)
				       : NULL;
	if (start && !memchr(input->next, '\0', start - input->next)) {
		input_advance(input, start - input->next);
		input->position = 0;
	}
}

bool perf_data_is_next(Input *input)
{
	skip_leading_text(input);
	return input_starts_with(input, "PERFILE2", MAGIC_SIZE) ||
	       input_starts_with(input, "2ELIFREP", MAGIC_SIZE) ||
	       input_starts_with(input, "PERFFILE", MAGIC_SIZE);
}

static Section take_section(Cursor *cursor)
{
	Section section = {.offset = cursor_u64(cursor)};

	section.size = cursor_u64(cursor);
	return section;
}

/* Looks at a section that lies ahead. The cursor is valid until the next look. */
static bool peek(PerfReader *reader, Input *input, Section section, Cursor *content)
{
	uint64_t ahead = section.offset - input->position;

	if (section.offset < input->position || ahead > SECTION_LIMIT ||
	    section.size > SECTION_LIMIT - ahead) {
		perf_fail(reader, "is damaged: a section is out of place or larger than %d MiB",
			  SECTION_LIMIT >> 20);
		return false;
	}
	if (!input_want(input, ahead + section.size)) {
		reader->profile->truncated = true;
		return false;
	}
	*content = (Cursor){input->next + ahead, section.size, reader->big_endian, false};
	return true;
}

static bool skip_to(PerfReader *reader, Input *input, uint64_t offset)
{
	if (offset < input->position || input_skip(input, offset - input->position))
		return true;
	reader->profile->truncated = true;
	return false;
}

static void read_bitmap(bool *features, Cursor words, unsigned word_bits)
{
	for (unsigned first = 0; first < FEATURE_COUNT; first += word_bits) {
		uint64_t word = word_bits == 64 ? cursor_u64(&words) : cursor_u32(&words);

		for (unsigned bit = 0; bit < word_bits; bit++)
			features[first + bit] = word >> bit & 1;
	}
}

static FileHeader parse_header(Cursor bytes)
{
	FileHeader header;

	cursor_skip(&bytes, PIPE_HEADER_SIZE);
	header.attribute_size = cursor_u64(&bytes);
	header.attributes = take_section(&bytes);
	header.data = take_section(&bytes);
	take_section(&bytes); /* no longer used */
	/* The words are the writer's longs. perf always names the host, which tells their size. */
	read_bitmap(header.features, bytes, 64);
	if (!header.features[FEATURE_HOST])
		read_bitmap(header.features, bytes, 32);
	return header;
}

static bool read_events(PerfReader *reader, Input *input, const FileHeader *header)
{
	uint64_t size = header->attribute_size;
	Cursor attribute, ids;

	if (size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE || header->attributes.size < size) {
		perf_fail(reader, "is damaged: its header declares no events");
		return false;
	}
	for (uint64_t i = 0; i < header->attributes.size / size && !reader->error; i++) {
		Section entry = {header->attributes.offset + i * size, size};

		if (!peek(reader, input, entry, &attribute))
			return false;
		g_autofree uint8_t *copy = g_memdup2(attribute.next, attribute.left);
		attribute.next = copy;

		Cursor place = cursor_at(attribute, size - SECTION_SIZE, SECTION_SIZE);
		if (!peek(reader, input, take_section(&place), &ids))
			return false;
		perf_add_event(reader, attribute, ids);
	}
	return !reader->error;
}

static void read_features(PerfReader *reader, Input *input, const FileHeader *header)
{
	Section sections[FEATURE_COUNT] = {0};
	Cursor content;

	for (unsigned i = 0; i < FEATURE_COUNT; i++) {
		if (!header->features[i])
			continue;
		if (!peek(reader, input, (Section){input->position, SECTION_SIZE}, &content))
			return;
		sections[i] = take_section(&content);
		input_advance(input, SECTION_SIZE);
	}
	/* Those of simpleperf are not in the order of their numbers. */
	while (!reader->error) {
		unsigned next = 0;

		for (unsigned i = 1; i < FEATURE_COUNT; i++)
			if (sections[i].size > 0 &&
			    (next == 0 || sections[i].offset < sections[next].offset))
				next = i;
		if (next == 0 || !skip_to(reader, input, sections[next].offset))
			return;
		if (perf_feature_is_used(next) && peek(reader, input, sections[next], &content))
			perf_read_feature(reader, next, content);
		sections[next].size = 0;
	}
}

static void read_file(PerfReader *reader, Input *input)
{
	Cursor bytes;

	if (!peek(reader, input, (Section){0, FILE_HEADER_SIZE}, &bytes))
		return;
	FileHeader header = parse_header(bytes);

	if (!read_events(reader, input, &header) || !skip_to(reader, input, header.data.offset))
		return;
	/* perf writes the size last, so a file from one that was killed has none. */
	perf_read_stream(reader, input, header.data.size ? header.data.size : PERF_UNTIL_END);
	reader->profile->truncated |= header.data.size == 0;
	if (!reader->profile->truncated && !reader->error)
		read_features(reader, input, &header);
}

static void read_any_layout(PerfReader *reader, Input *input)
{
	Cursor start;

	if (!peek(reader, input, (Section){MAGIC_SIZE, sizeof(uint64_t)}, &start))
		return;
	if (cursor_u64(&start) == PIPE_HEADER_SIZE) {
		input_advance(input, PIPE_HEADER_SIZE);
		perf_read_stream(reader, input, PERF_UNTIL_END);
	} else {
		read_file(reader, input);
	}
}

static void apply_names_and_ids(PerfReader *reader)
{
	Profile *profile = reader->profile;

	for (unsigned i = 0; i < reader->events->len; i++) {
		const PerfEvent *event = reader->events->pdata[i];

		profile_set_event_name(profile, event->event, event->name);
		if (event->least_period == event->greatest_period)
			event->event->period = event->least_period;
	}
	for (unsigned i = 0; i < profile->objects->len; i++) {
		const ProfileObject *object = profile->objects->pdata[i];
		const char *id = g_hash_table_lookup(reader->build_ids, object->path);

		if (id && !object->build_id[0])
			profile_set_build_id(profile, object, id);
	}
}

static void report_omissions(PerfReader *reader)
{
	Profile *profile = reader->profile;
	bool empty = !profile_main_event(profile);

	/* Recent versions of perf report each loss in both ways. */
	profile->lost = MAX(reader->lost_records, reader->lost_samples);
	if (reader->strays > 0 && empty)
		perf_fail(reader, "is damaged: its samples do not fit the events that it declares");
	else if (reader->strays > 0)
		profile_warn(profile, "%" PRIu64 " samples fit no declared event and are left out",
			     reader->strays);
	if (reader->has_trace && empty)
		perf_fail(reader, "holds a hardware trace and no samples; use the output of "
				  "perf script --itrace=i100us");
	if (reader->with_chains && reader->has_user_stacks && !reader->from_simpleperf)
		profile_warn(profile,
			     "stacks recorded with --call-graph dwarf are not unwound; for "
			     "callers, use the output of perf script");
}

bool perf_data_read(Profile *profile, Input *input, bool with_chains, GError **error)
{
	if (input_starts_with(input, "PERFFILE", MAGIC_SIZE))
		return error_set(error,
				 "is a perf.data of version 1, from before Linux 3.4; use the "
				 "output of perf script");
	PerfReader reader = {
		.profile = profile,
		.with_chains = with_chains,
		.big_endian = input->next[0] == '2',
		.events = g_ptr_array_new_with_free_func(perf_event_free),
		.counters = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
		.spaces = perf_spaces_new(),
		.sums = perf_sums_new(),
		.build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
		.absolute = g_hash_table_new(NULL, NULL),
	};
	reader.order = perf_order_new(
		reader.big_endian, (PerfReceiver){perf_apply_records, perf_record_time, &reader});

	read_any_layout(&reader, input);
	apply_names_and_ids(&reader);
	report_omissions(&reader);

	perf_order_free(reader.order);
	perf_sums_clear(&reader.sums);
	perf_spaces_clear(&reader.spaces);
	g_hash_table_unref(reader.absolute);
	g_hash_table_unref(reader.build_ids);
	g_hash_table_unref(reader.counters);
	g_ptr_array_unref(reader.events);
	g_free(reader.steps);
	if (reader.error)
		g_propagate_error(error, reader.error);
	return !reader.error;
}
