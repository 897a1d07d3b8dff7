/* The events that a perf.data file declares, and which of them a record belongs to. */
#include "profile/read/perf/reader.h"

#include <inttypes.h>

/* Places in the bit field of perf_event_attr. */
enum {
	FLAG_EXCLUDE_USER = 4,
	FLAG_EXCLUDE_KERNEL = 5,
	FLAG_EXCLUDE_HYPERVISOR = 6,
	FLAG_FREQUENCY = 10,
	FLAG_PRECISE = 15, /* two bits */
	FLAG_SAMPLE_ID_ALL = 18,
	FLAG_EXCLUDE_HOST = 19,
	FLAG_EXCLUDE_GUEST = 20,
};

/* A big-endian compiler fills a bit field from its highest bit. */
static unsigned flag_field(uint64_t flags, bool big_endian, unsigned place, unsigned width)
{
	return flags >> (big_endian ? 64 - place - width : place) & ((1U << width) - 1);
}

static void append_base_name(GString *name, uint32_t type, uint64_t config)
{
	static const char *const hardware[] = {"cycles",
					       "instructions",
					       "cache-references",
					       "cache-misses",
					       "branches",
					       "branch-misses",
					       "bus-cycles",
					       "stalled-cycles-frontend",
					       "stalled-cycles-backend",
					       "ref-cycles"};
	static const char *const software[] = {
		"cpu-clock",        "task-clock",   "page-faults",  "context-switches",
		"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
		"emulation-faults", "dummy"};
	uint32_t generic = (uint32_t)config; /* the upper half names a hybrid processor's PMU */

	if (type == PERF_TYPE_HARDWARE && generic < G_N_ELEMENTS(hardware))
		g_string_append(name, hardware[generic]);
	else if (type == PERF_TYPE_SOFTWARE && config < G_N_ELEMENTS(software))
		g_string_append(name, software[config]);
	else if (type == PERF_TYPE_RAW)
		g_string_append_printf(name, "r%" PRIx64, config);
	else
		g_string_append_printf(name, "%" PRIu32 "/config=%#" PRIx64 "/", type, config);
}

/* The name that perf shows for an event that its file does not name. */
static char *invent_name(uint32_t type, uint64_t config, uint64_t flags, bool big_endian)
{
	bool user = !flag_field(flags, big_endian, FLAG_EXCLUDE_USER, 1);
	bool kernel = !flag_field(flags, big_endian, FLAG_EXCLUDE_KERNEL, 1);
	bool hypervisor = !flag_field(flags, big_endian, FLAG_EXCLUDE_HYPERVISOR, 1);
	bool host = !flag_field(flags, big_endian, FLAG_EXCLUDE_HOST, 1);
	bool guest = !flag_field(flags, big_endian, FLAG_EXCLUDE_GUEST, 1);
	int precision = (int)flag_field(flags, big_endian, FLAG_PRECISE, 2);
	bool everywhere = user && kernel && hypervisor;
	GString *name = g_string_new(NULL);

	append_base_name(name, type, config);
	g_string_append_c(name, ':');
	if (!everywhere)
		g_string_append_printf(name, "%.*s%.*s%.*s", kernel, "k", user, "u", hypervisor,
				       "h");
	g_string_append_printf(name, "%.*s", precision, "ppp");
	if (!host || guest == (everywhere && precision == 0))
		g_string_append_printf(name, "%.*s%.*s", host, "H", guest, "G");
	if (g_str_has_suffix(name->str, ":"))
		g_string_truncate(name, name->len - 1);
	return g_string_free(name, FALSE);
}

static unsigned place_field(PerfLayout *layout, uint64_t sample_type, uint64_t field)
{
	if (!(sample_type & field))
		return 0;
	layout->end += sizeof(uint64_t);
	return layout->end - sizeof(uint64_t);
}

static PerfLayout lay_out(uint64_t type)
{
	PerfLayout layout = {.end = PERF_RECORD_HEADER_SIZE};
	unsigned identifier = place_field(&layout, type, PERF_SAMPLE_IDENTIFIER);

	layout.address = place_field(&layout, type, PERF_SAMPLE_IP);
	layout.pid = place_field(&layout, type, PERF_SAMPLE_TID);
	layout.time = place_field(&layout, type, PERF_SAMPLE_TIME);
	place_field(&layout, type, PERF_SAMPLE_ADDR);
	layout.id = place_field(&layout, type, PERF_SAMPLE_ID);
	place_field(&layout, type, PERF_SAMPLE_STREAM_ID);
	place_field(&layout, type, PERF_SAMPLE_CPU);
	layout.period = place_field(&layout, type, PERF_SAMPLE_PERIOD);
	layout.id = identifier ? identifier : layout.id;
	return layout;
}

void perf_add_counter(PerfReader *reader, PerfEvent *event, uint64_t id)
{
	PerfCounter counter = {id, event, 0};

	reader->last_counter = NULL;
	if (g_hash_table_size(reader->counters) < PERF_ID_LIMIT)
		g_hash_table_add(reader->counters, g_memdup2(&counter, sizeof counter));
	else
		perf_fail(reader, "holds more than %d counters", PERF_ID_LIMIT);
}

void perf_add_event(PerfReader *reader, Cursor attribute, Cursor ids)
{
	uint32_t type = cursor_u32(&attribute);
	cursor_u32(&attribute); /* its size */
	uint64_t config = cursor_u64(&attribute), period = cursor_u64(&attribute);
	uint64_t sample_type = cursor_u64(&attribute), read_format = cursor_u64(&attribute);
	uint64_t flags = cursor_u64(&attribute);

	if (attribute.overrun) {
		perf_fail(reader, "is damaged: the description of an event is too short");
		return;
	}
	/* Its name may come last in the file, and two events may share one. */
	g_autofree char *number = g_strdup_printf("#%u", reader->events->len);
	PerfEvent *event = g_new(PerfEvent, 1);

	*event = (PerfEvent){
		.event = profile_event(reader->profile, number),
		.name = invent_name(type, config, flags, reader->big_endian),
		.index = reader->events->len,
		.layout = lay_out(sample_type),
		.has_chains = reader->with_chains && (sample_type & PERF_SAMPLE_CALLCHAIN),
		.least_period = UINT64_MAX,
		.sample_type = sample_type,
		.read_format = read_format,
		.period = flag_field(flags, reader->big_endian, FLAG_FREQUENCY, 1) ? 1 : period,
		.sample_id_all = flag_field(flags, reader->big_endian, FLAG_SAMPLE_ID_ALL, 1),
	};
	g_ptr_array_add(reader->events, event);
	reader->has_user_stacks |= (sample_type & PERF_SAMPLE_STACK_USER) != 0;
	while (ids.left >= sizeof(uint64_t) && !reader->error)
		perf_add_counter(reader, event, cursor_u64(&ids));
	if (!reader->error)
		read_check_limits(reader->profile, &reader->error);
}

void perf_event_free(void *event)
{
	g_free(((PerfEvent *)event)->name);
	g_free(event);
}

void perf_rename_event(PerfEvent *event, const char *name)
{
	if (!*name)
		return;
	g_free(event->name);
	event->name = g_strdup(name);
}

PerfCounter *perf_find_counter(const PerfReader *reader, uint64_t id)
{
	return g_hash_table_lookup(reader->counters, &id);
}

/* The bytes that some fields take in an event's records. All of these have eight. */
static size_t size_of_fields(const PerfEvent *event, uint64_t fields)
{
	size_t size = 0;

	for (uint64_t present = event->sample_type & fields; present; present &= present - 1)
		size += sizeof(uint64_t);
	return size;
}

static uint64_t field_at(Cursor body, uint64_t offset)
{
	cursor_skip(&body, offset);
	return cursor_u64(&body);
}

/* The records that perf itself makes up have the id 0, and the first event's fields. */
PerfEvent *perf_find_event(PerfReader *reader, uint64_t id)
{
	if (!reader->last_counter || reader->last_counter->id != id)
		reader->last_counter = perf_find_counter(reader, id);
	if (reader->last_counter)
		return reader->last_counter->event;
	return id == 0 ? reader->events->pdata[0] : NULL;
}

uint64_t perf_record_time(void *context, Cursor record)
{
	PerfReader *reader = context;
	const PerfEvent *event = reader->events->len > 0 ? reader->events->pdata[0] : NULL;
	Cursor body = record;

	if (perf_header(&body).type == PERF_RECORD_SAMPLE)
		return perf_sample_time(reader, record.next, record.left);
	if (event && event->sample_id_all && (event->sample_type & PERF_SAMPLE_IDENTIFIER))
		event = perf_find_event(reader, field_at(body, body.left - sizeof(uint64_t)));
	if (!event || !event->sample_id_all || !(event->sample_type & PERF_SAMPLE_TIME))
		return 0;
	size_t from_end =
		size_of_fields(event, PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
					      PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER);
	return field_at(body, body.left - from_end);
}

void perf_fail(PerfReader *reader, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (!reader->error)
		reader->error = g_error_new_valist(BISECT_ERROR, ERROR_FAILED, format, arguments);
	va_end(arguments);
}
