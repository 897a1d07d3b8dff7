/* Turns a sample's addresses into a stack of the profile. This is where reading spends its time. */
#include "profile/perf/reader.h"

enum {
	STEP_BITS = 15,
	CHAIN_LIMIT = UINT16_MAX / sizeof(uint64_t), /* all that fit in a record */
	FORMAT_LOST = 1 << 4,                        /* PERF_FORMAT_LOST, from Linux 6.0 */
};

/* One remembered step from a caller's stack to its callee's, in place of three look-ups. */
typedef struct PerfStep {
	const ProfileStack *caller, *stack;
	uint64_t address, space_version;
} PerfStep;

typedef struct {
	const PerfSpace *space; /* NULL for a guest, a hypervisor or an unknown process */
	uint64_t address;
} Frame;

typedef struct {
	uint64_t address, period;
	uint32_t pid;
	Cursor counts, chain;
	bool is_group; /* `counts` holds a value and an id for each member */
} Sample;

static const ProfileLocation *locate(Profile *profile, Frame frame)
{
	const PerfMapping *mapping = perf_space_find(frame.space, frame.address);

	if (mapping)
		return profile_location(profile, mapping->function,
					frame.address - mapping->start + mapping->offset);
	const ProfileObject *unknown = profile_object(profile, PROFILE_UNKNOWN, NULL);
	return profile_location(profile, profile_function(profile, unknown, NULL, NULL, 0),
				PROFILE_NO_OFFSET);
}

/* `path` is a hash of the frames so far. It needs no step, so the processor can fetch ahead. */
static const ProfileStack *step(PerfReader *reader, const ProfileStack *caller, Frame frame,
				uint64_t *path)
{
	uint64_t version = frame.space ? frame.space->version : 0;

	*path = (*path + frame.address + version) * 0x9e3779b97f4a7c15;
	PerfStep *known = &reader->steps[*path >> (64 - STEP_BITS)];

	if (!known->stack || known->caller != caller || known->address != frame.address ||
	    known->space_version != version) {
		const ProfileLocation *location = locate(reader->profile, frame);

		*known = (PerfStep){caller, profile_stack(reader->profile, caller, location),
				    frame.address, version};
	}
	return known->stack;
}

static uint64_t context_of(PerfHeader header)
{
	switch (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_KERNEL:
		return PERF_CONTEXT_KERNEL;
	case PERF_RECORD_MISC_USER:
		return PERF_CONTEXT_USER;
	default:
		return PERF_CONTEXT_GUEST;
	}
}

static const PerfSpace *space_of(const PerfReader *reader, uint64_t context, uint32_t pid)
{
	if (context == PERF_CONTEXT_KERNEL)
		return perf_spaces_get(&reader->spaces, KERNEL_PID);
	return context == PERF_CONTEXT_USER ? perf_spaces_get(&reader->spaces, pid) : NULL;
}

static const ProfileStack *stack_of(PerfReader *reader, Sample *sample, uint64_t own_context)
{
	Frame frames[CHAIN_LIMIT + 1];
	size_t count = 0;
	uint64_t context = own_context, path = 0;
	const PerfSpace *space = space_of(reader, context, sample->pid);
	bool interrupted_here = true;

	frames[count++] = (Frame){space, sample->address};
	while (sample->chain.left >= sizeof(uint64_t)) {
		uint64_t address = cursor_u64(&sample->chain);

		if (address >= PERF_CONTEXT_MAX) {
			if (address != context)
				space = space_of(reader, address, sample->pid);
			context = address;
			interrupted_here = true;
			continue;
		}
		/*
		 * A chain starts by repeating the sample's address, less precisely. A return
		 * address can lie past the end of its function, so the call's last byte stands in.
		 */
		if (address != 0 && !(interrupted_here && count == 1 && context == own_context))
			frames[count++] = (Frame){space, address - !interrupted_here};
		interrupted_here = false;
	}

	const ProfileStack *stack = NULL;
	while (count > 0)
		stack = step(reader, stack, frames[--count], &path);
	return stack;
}

static size_t size_if(uint64_t flags, uint64_t flag)
{
	return flags & flag ? sizeof(uint64_t) : 0;
}

static Cursor take_array(Cursor *body, uint64_t count, size_t size)
{
	return cursor_take(body, MIN(count, UINT32_MAX) * size);
}

static void take_counts(Sample *sample, uint64_t format, Cursor *body)
{
	uint64_t members = format & PERF_FORMAT_GROUP ? cursor_u64(body) : 1;

	cursor_skip(body, size_if(format, PERF_FORMAT_TOTAL_TIME_ENABLED) +
				  size_if(format, PERF_FORMAT_TOTAL_TIME_RUNNING));
	sample->counts = take_array(body, members,
				    sizeof(uint64_t) + size_if(format, PERF_FORMAT_ID) +
					    size_if(format, FORMAT_LOST));
	sample->is_group = (format & PERF_FORMAT_GROUP) && (format & PERF_FORMAT_ID);
}

static bool parse(Sample *sample, const PerfEvent *event, Cursor body)
{
	uint64_t type = event->sample_type;

	cursor_skip(&body, size_if(type, PERF_SAMPLE_IDENTIFIER));
	if (type & PERF_SAMPLE_IP)
		sample->address = cursor_u64(&body);
	if (type & PERF_SAMPLE_TID) {
		sample->pid = cursor_u32(&body);
		cursor_u32(&body);
	}
	cursor_skip(&body, size_if(type, PERF_SAMPLE_TIME) + size_if(type, PERF_SAMPLE_ADDR) +
				   size_if(type, PERF_SAMPLE_ID) +
				   size_if(type, PERF_SAMPLE_STREAM_ID) +
				   size_if(type, PERF_SAMPLE_CPU));
	sample->period = type & PERF_SAMPLE_PERIOD ? cursor_u64(&body) : event->period;
	if (type & PERF_SAMPLE_READ)
		take_counts(sample, event->read_format, &body);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		uint64_t length = cursor_u64(&body);
		sample->chain = take_array(&body, length, sizeof(uint64_t));
	}
	return !body.overrun;
}

/* With "{a,b}:S" only the leader samples, and each member weighs what it has counted since. */
static void add_to_members(PerfReader *reader, const ProfileStack *stack, Cursor counts,
			   uint64_t format)
{
	while (counts.left > 0) {
		uint64_t count = cursor_u64(&counts);
		PerfCounter *counter = perf_find_counter(reader, cursor_u64(&counts));

		cursor_skip(&counts, size_if(format, FORMAT_LOST));
		if (!counter || count <= counter->count)
			continue;
		read_add_sample(counter->event->event, stack, count - counter->count);
		counter->count = count;
	}
}

void perf_read_sample(PerfReader *reader, PerfHeader header, Cursor body)
{
	const PerfEvent *event = perf_sample_event(reader, body);
	Sample sample = {0};

	if (!event || !parse(&sample, event, body)) {
		reader->strays++;
		return;
	}
	if (!reader->steps)
		reader->steps = g_new0(PerfStep, 1 << STEP_BITS);

	const ProfileStack *stack = stack_of(reader, &sample, context_of(header));
	if (sample.is_group)
		add_to_members(reader, stack, sample.counts, event->read_format);
	else
		read_add_sample(event->event, stack, MAX(sample.period, 1));
}
