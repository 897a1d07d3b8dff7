/* What each kind of record in perf.data means for the profile. */
#include "profile/read/perf/reader.h"

/* perf's and simpleperf's own records, and the kernel's that older headers lack. */
enum {
	RECORD_KERNEL_SYMBOL = 17,
	RECORD_ATTRIBUTE = 64,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80,
	RECORD_SIMPLEPERF_EVENT_ID = 32774,
};

enum {
	MISC_FORK_MADE_UP = 1 << 13, /* for a process that was running already */
	MISC_MMAP_BUILD_ID = 1 << 14,
	EVENT_UPDATE_NAME = 2,
	KERNEL_SYMBOL_REMOVED = 1,
	PROTECTION_SIMPLEPERF_JIT = 0x4000,
};

typedef struct {
	uint32_t pid, protection;
	uint64_t start, size, offset, inode;
	const char *path;
	char *build_id;
} MapRecord;

static uint64_t end_of(uint64_t start, uint64_t size)
{
	return start + MIN(size, UINT64_MAX - start);
}

static MapRecord parse_map(PerfHeader header, Cursor *body)
{
	MapRecord map = {.pid = cursor_u32(body)};

	cursor_u32(body);
	map.start = cursor_u64(body);
	map.size = cursor_u64(body);
	map.offset = cursor_u64(body);
	if (header.type == PERF_RECORD_MMAP2) {
		Cursor identity = cursor_take(body, 24);

		if (!(header.misc & MISC_MMAP_BUILD_ID)) {
			cursor_u64(&identity); /* the device */
			map.inode = cursor_u64(&identity);
		} else if (!identity.overrun) {
			map.build_id = perf_build_id_text(cursor_at(identity, 4, identity.next[0]));
		}
		map.protection = cursor_u32(body);
		cursor_u32(body);
	}
	map.path = cursor_string(body);
	return map;
}

static void describe_kernel(Profile *profile, MapRecord *map)
{
	/* The rest of the name is a symbol, whose address stands in for the offset. */
	if (g_str_equal(map->path, PROFILE_KERNEL "_text"))
		profile->origin.kernel_text = map->offset;
	/* A user who may not see the kernel's addresses. */
	if (map->start == 0 && map->size == 0)
		map->size = UINT64_MAX;
	map->path = PROFILE_KERNEL;
}

static void read_map(PerfReader *reader, PerfHeader header, Cursor body)
{
	MapRecord map = parse_map(header, &body);
	g_autofree char *build_id = map.build_id;
	unsigned mode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool in_kernel = mode == PERF_RECORD_MISC_KERNEL;

	if (body.overrun || mode == PERF_RECORD_MISC_GUEST_KERNEL ||
	    mode == PERF_RECORD_MISC_GUEST_USER)
		return;
	if (g_str_has_prefix(map.path, PROFILE_KERNEL))
		describe_kernel(reader->profile, &map);
	else if (!*map.path || g_str_equal(map.path, "//anon"))
		map.path = "[anon]";

	const ProfileObject *object = profile_object(reader->profile, map.path, build_id);
	if (map.inode != 0)
		profile_set_inode(reader->profile, object, map.inode);
	if (in_kernel || (map.protection & PROTECTION_SIMPLEPERF_JIT)) {
		map.offset = map.start;
		g_hash_table_add(reader->absolute, (void *)object);
	}
	perf_spaces_map(&reader->spaces, in_kernel ? KERNEL_PID : map.pid,
			(PerfMapping){map.start, end_of(map.start, map.size), map.offset,
				      profile_function(reader->profile, object, NULL, NULL, 0)});
}

/* Code that the kernel made while it ran, such as a BPF program. */
static void read_kernel_symbol(PerfReader *reader, Cursor body)
{
	uint64_t start = cursor_u64(&body);
	uint32_t size = cursor_u32(&body);
	cursor_u16(&body); /* its kind */
	uint16_t flags = cursor_u16(&body);
	const char *name = cursor_string(&body);

	if (!*name || (flags & KERNEL_SYMBOL_REMOVED))
		return;
	const ProfileObject *kernel = profile_object(reader->profile, PROFILE_KERNEL, NULL);
	perf_spaces_map(&reader->spaces, KERNEL_PID,
			(PerfMapping){start, end_of(start, size), start,
				      profile_function(reader->profile, kernel, name, NULL, 0)});
}

static void read_fork(PerfReader *reader, PerfHeader header, Cursor body)
{
	uint32_t child = cursor_u32(&body), parent = cursor_u32(&body);

	if (child != parent && !(header.misc & MISC_FORK_MADE_UP))
		perf_spaces_fork(&reader->spaces, parent, child);
}

static void apply_change(PerfReader *reader, PerfHeader header, Cursor body)
{
	if (header.type == PERF_RECORD_FORK)
		read_fork(reader, header, body);
	else if (header.type == PERF_RECORD_COMM)
		perf_spaces_forget(&reader->spaces, cursor_u32(&body));
	else if (header.type == RECORD_KERNEL_SYMBOL)
		read_kernel_symbol(reader, body);
	else
		read_map(reader, header, body);

	if (reader->spaces.mappings > PERF_MAPPING_LIMIT)
		perf_fail(reader, "holds more than %d mappings", PERF_MAPPING_LIMIT);
}

void perf_apply_records(void *context, Cursor records)
{
	PerfReader *reader = context;

	while (records.left > 0 && !reader->error) {
		PerfHeader header = perf_header_at(records.next, records.big_endian);

		if (header.type == PERF_RECORD_SAMPLE) {
			perf_count_samples(reader, &records);
		} else {
			perf_header(&records);
			apply_change(reader, header,
				     cursor_take(&records, header.size - PERF_RECORD_HEADER_SIZE));
		}
		if (!reader->error)
			read_check_limits(reader->profile, &reader->error);
	}
}

static void read_attribute(PerfReader *reader, Cursor body)
{
	Cursor size = cursor_at(body, sizeof(uint32_t), sizeof(uint32_t));
	uint32_t stated = cursor_u32(&size);
	Cursor attribute = cursor_take(&body, stated ? stated : PERF_ATTR_SIZE_VER0);

	perf_add_event(reader, attribute, body);
}

static void read_event_update(PerfReader *reader, Cursor body)
{
	uint64_t kind = cursor_u64(&body);
	const PerfCounter *counter = perf_find_counter(reader, cursor_u64(&body));

	if (counter && kind == EVENT_UPDATE_NAME)
		perf_rename_event(counter->event, cursor_string(&body));
}

static void read_event_ids(PerfReader *reader, Cursor body)
{
	cursor_u64(&body); /* their number */
	while (body.left >= 2 * sizeof(uint64_t)) {
		uint64_t index = cursor_u64(&body), id = cursor_u64(&body);

		if (index < reader->events->len)
			perf_add_counter(reader, reader->events->pdata[index], id);
	}
}

static void read_tool_record(PerfReader *reader, PerfHeader header, Cursor body)
{
	if (header.type == RECORD_FINISHED_ROUND) {
		perf_order_end_round(reader->order);
	} else if (header.type == RECORD_ATTRIBUTE) {
		read_attribute(reader, body);
	} else if (header.type == RECORD_BUILD_ID) {
		perf_read_build_id(reader, header, body);
	} else if (header.type == RECORD_EVENT_UPDATE) {
		read_event_update(reader, body);
	} else if (header.type == RECORD_SIMPLEPERF_EVENT_ID) {
		read_event_ids(reader, body);
	} else if (header.type == RECORD_FEATURE) {
		uint64_t feature = cursor_u64(&body);
		perf_read_feature(reader, feature, body);
	}
}

void perf_read_record(PerfReader *reader, Cursor record)
{
	Cursor body = record;
	PerfHeader header = perf_header(&body);

	switch (header.type) {
	case PERF_RECORD_COMM:
		if (header.misc & PERF_RECORD_MISC_COMM_EXEC)
			perf_order_add_change(reader->order, record);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_FORK:
	case RECORD_KERNEL_SYMBOL:
		perf_order_add_change(reader->order, record);
		break;
	case PERF_RECORD_LOST:
		cursor_u64(&body); /* the event */
		reader->lost_records += cursor_u64(&body);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		reader->lost_samples += cursor_u64(&body);
		break;
	case PERF_RECORD_THROTTLE:
		reader->profile->throttled++;
		break;
	default:
		read_tool_record(reader, header, body);
	}
}
