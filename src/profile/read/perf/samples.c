/* Turns a sample's addresses into a stack of the profile. This is where reading spends its time. */
#include "profile/read/perf/reader.h"

#include "sys/array.h"

enum {
	STEP_BITS = 13,
	BATCH_SIZE = 32,
	SHORTENED_SIZE = 8192,
	FIXED_FIELDS_SIZE = 80,                      /* the header and all nine */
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
	uint64_t address, context;
	uint32_t pid;
	Cursor counts, chain;
} Sample;

/* A sample whose slot in the sums is being fetched, as that outgrows the processor's cache. */
typedef struct {
	const uint8_t *record;
	PerfEvent *event;
	uint64_t hash;
} Pending;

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

static const ProfileStack *stack_of(PerfReader *reader, Sample sample)
{
	Frame frames[CHAIN_LIMIT + 1];
	size_t count = 0;
	uint64_t context = sample.context, path = 0;
	const PerfSpace *space = space_of(reader, context, sample.pid);
	bool interrupted_here = true;

	frames[count++] = (Frame){space, sample.address};
	while (sample.chain.left > 0) {
		uint64_t address = cursor_u64(&sample.chain);

		if (address >= PERF_CONTEXT_MAX) {
			if (address != context)
				space = space_of(reader, address, sample.pid);
			context = address;
			interrupted_here = true;
			continue;
		}
		/*
		 * A chain starts by repeating the sample's address, less precisely. A return
		 * address can lie past the end of its function, so the call's last byte stands in.
		 */
		if (address != 0 && !(interrupted_here && count == 1 && context == sample.context))
			frames[count++] = (Frame){space, address - !interrupted_here};
		interrupted_here = false;
	}

	const ProfileStack *stack = NULL;
	if (!reader->steps)
		reader->steps = g_new0(PerfStep, 1 << STEP_BITS);
	while (count > 1)
		stack = step(reader, stack, frames[--count], &path);
	/* The sums remembers the last step. */
	return profile_stack(reader->profile, stack, locate(reader->profile, frames[0]));
}

static size_t size_if(uint64_t flags, uint64_t flag)
{
	return flags & flag ? sizeof(uint64_t) : 0;
}

/* The counts of PERF_SAMPLE_READ, from the first value on. */
static Cursor take_counts(Cursor *rest, uint64_t format)
{
	uint64_t members = format & PERF_FORMAT_GROUP ? cursor_u64(rest) : 1;
	size_t each =
		sizeof(uint64_t) + size_if(format, PERF_FORMAT_ID) + size_if(format, FORMAT_LOST);

	cursor_skip(rest, size_if(format, PERF_FORMAT_TOTAL_TIME_ENABLED) +
				  size_if(format, PERF_FORMAT_TOTAL_TIME_RUNNING));
	return cursor_take(rest, MIN(members, UINT32_MAX) * each);
}

static void note_period(PerfEvent *event, uint64_t period)
{
	event->least_period = MIN(event->least_period, period);
	event->greatest_period = MAX(event->greatest_period, period);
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
		note_period(counter->event, count - counter->count);
		profile_event_add(counter->event->event, stack,
				  (ProfileCost){1, count - counter->count});
		counter->count = count;
	}
}

/* Both halves of a product, so that every bit of each word reaches every bit of the result. */
static inline uint64_t mix(uint64_t first, uint64_t second)
{
	first ^= 0x9e3779b97f4a7c15;
	second ^= 0xd6e8feb86659fd93;
#ifdef __SIZEOF_INT128__
	__uint128_t product = (__uint128_t)first * second;
	return (uint64_t)product ^ (uint64_t)(product >> 64);
#else
	uint64_t rotated = (first * 0xd6e8feb86659fd93) >> 32 | (first * 0xd6e8feb86659fd93) << 32;
	return (rotated ^ second ^ second >> 32) * 0x9e3779b97f4a7c15;
#endif
}

/* Changes when the addresses of a process come to mean something else. */
static uint64_t hash_spaces(const PerfReader *reader, uint32_t pid)
{
	const PerfSpace *user = space_of(reader, PERF_CONTEXT_USER, pid);
	const PerfSpace *kernel = space_of(reader, PERF_CONTEXT_KERNEL, pid);

	return mix(user ? user->version : 0, kernel ? kernel->version : 0);
}

static inline uint32_t pid_of(const PerfEvent *event, const uint8_t *record, bool big_endian)
{
	uint64_t ids = event->layout.pid ? perf_word_at(record + event->layout.pid, big_endian) : 0;
	return (uint32_t)(big_endian ? ids >> 32 : ids);
}

static inline uint64_t period_of(const PerfEvent *event, const uint8_t *record, bool big_endian)
{
	unsigned place = event->layout.period;
	uint64_t period = place ? perf_word_at(record + place, big_endian) : event->period;

	return MAX(period, 1);
}

/* Counts a sample that is damaged. */
static bool parse(PerfReader *reader, Sample *sample, const PerfEvent *event, const uint8_t *record)
{
	bool big_endian = reader->big_endian;
	PerfHeader header = perf_header_at(record, big_endian);
	const PerfLayout *at = &event->layout;
	Cursor rest = {record + at->end, header.size - at->end, big_endian, false};

	*sample = (Sample){.address =
				   at->address ? perf_word_at(record + at->address, big_endian) : 0,
			   .context = context_of(header),
			   .pid = pid_of(event, record, big_endian)};
	if (event->sample_type & PERF_SAMPLE_READ)
		sample->counts = take_counts(&rest, event->read_format);
	if (event->has_chains) {
		uint64_t depth = cursor_u64(&rest);
		sample->chain = cursor_take(&rest, MIN(depth, UINT16_MAX) * sizeof(uint64_t));
	}
	reader->strays += rest.overrun;
	return !rest.overrun;
}

/* These differ in their counts every time, so they pass by the sums. */
static void add_with_counts(PerfReader *reader, PerfEvent *event, const uint8_t *record)
{
	const uint64_t group_with_ids = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	uint64_t period = period_of(event, record, reader->big_endian);
	Sample sample;

	if (!parse(reader, &sample, event, record))
		return;
	const ProfileStack *stack = stack_of(reader, sample);
	if ((event->read_format & group_with_ids) == group_with_ids) {
		add_to_members(reader, stack, sample.counts, event->read_format);
	} else {
		note_period(event, period);
		profile_event_add(event->event, stack, (ProfileCost){1, period});
	}
}

/* Of all that decides a sample's event and stack: its mode, its address and its chain. */
static inline uint64_t hash_sample(const PerfEvent *event, const uint8_t *record, size_t size,
				   uint64_t spaces, bool big_endian)
{
	const size_t word = sizeof(uint64_t);
	const uint8_t *chain = record + event->layout.end;
	uint64_t kind = (uint64_t)event->index << 16 | perf_header_at(record, false).misc;
	uint64_t hash = mix(perf_word_at(record + event->layout.address, false), spaces ^ kind);

	if (!event->has_chains || event->layout.end + word > size)
		return hash;
	uint64_t depth = perf_word_at(chain, big_endian);
	size_t words = MIN(depth, (size - event->layout.end) / word - 1);

	/* From the end, in pairs. The last pair may take in the depth, which comes first. */
	for (const uint8_t *last = chain + words * word; last > chain; last -= 2 * word)
		hash = mix(perf_word_at(last, false), perf_word_at(last - word, false) ^ hash);
	return hash + depth;
}

static void add_to_tally(PerfReader *reader, const Pending *batch, size_t count)
{
	for (const Pending *next = batch; next < ARRAY_END(batch, count); next++) {
		PerfSum *sum = perf_sums_find(&reader->sums, next->hash);
		uint64_t period = period_of(next->event, next->record, reader->big_endian);
		Sample sample;

		note_period(next->event, period);
		if (sum->cost.samples > 0) {
			sum->cost.samples++;
			sum->cost.weight += MIN(period, UINT64_MAX - sum->cost.weight);
		} else if (parse(reader, &sample, next->event, next->record)) {
			perf_sums_add(&reader->sums, reader->profile,
				      (PerfSum){next->hash,
						{1, period},
						next->event->index,
						stack_of(reader, sample)->index});
		}
	}
}

/* The size of the sample that starts at `bytes`; 0 for anything else, or for a part of one. */
static inline size_t sample_size(const uint8_t *bytes, const uint8_t *end, bool big_endian)
{
	if (end - bytes < PERF_RECORD_HEADER_SIZE)
		return 0;
	PerfHeader header = perf_header_at(bytes, big_endian);
	bool whole = header.size >= PERF_RECORD_HEADER_SIZE && header.size <= end - bytes;

	return header.type == PERF_RECORD_SAMPLE && whole ? header.size : 0;
}

void perf_count_samples(PerfReader *reader, Cursor *records)
{
	const uint8_t *next = records->next, *end = next + records->left;
	bool big_endian = reader->big_endian;
	uint32_t pid = KERNEL_PID;
	uint64_t spaces = hash_spaces(reader, pid);
	Pending batch[BATCH_SIZE];
	size_t count = 0;

	for (size_t size; (size = sample_size(next, end, big_endian)); next += size) {
		PerfEvent *event = perf_sample_event(reader, next, size);

		if (!event) {
			reader->strays++;
			continue;
		}
		if (event->sample_type & PERF_SAMPLE_READ) {
			add_with_counts(reader, event, next);
			continue;
		}
		if (pid != pid_of(event, next, big_endian)) {
			pid = pid_of(event, next, big_endian);
			spaces = hash_spaces(reader, pid);
		}
		uint64_t hash = hash_sample(event, next, size, spaces, big_endian);
		__builtin_prefetch(perf_sums_home(&reader->sums, hash));
		batch[count++] = (Pending){next, event, hash};
		if (count == BATCH_SIZE) {
			add_to_tally(reader, batch, count);
			count = 0;
		}
	}
	add_to_tally(reader, batch, count);
	cursor_skip(records, next - records->next);
}

/* Queues samples without what follows their fixed fields, for as long as nothing of it is needed.
 */
static void queue_shortened(PerfReader *reader, Cursor *records)
{
	const uint8_t *next = records->next, *end = next + records->left;
	uint8_t shortened[SHORTENED_SIZE + FIXED_FIELDS_SIZE];
	Cursor filled = {shortened, 0, reader->big_endian, false};
	uint64_t latest = 0;

	for (size_t size;
	     end - next >= FIXED_FIELDS_SIZE && (size = sample_size(next, end, filled.big_endian));
	     next += size) {
		const PerfEvent *event = perf_sample_event(reader, next, size);

		if (!event || (event->sample_type & PERF_SAMPLE_READ))
			break;
		uint64_t time = perf_sample_time(reader, next, size);
		uint16_t length = filled.big_endian ? GUINT16_TO_BE(event->layout.end)
						    : GUINT16_TO_LE(event->layout.end);

		memcpy(shortened + filled.left, next, FIXED_FIELDS_SIZE);
		memcpy(shortened + filled.left + offsetof(PerfHeader, size), &length,
		       sizeof length);
		filled.left += event->layout.end;
		latest = MAX(latest, time);
		if (filled.left >= SHORTENED_SIZE) {
			perf_order_add_samples(reader->order, filled, latest);
			filled.left = 0;
		}
	}
	perf_order_add_samples(reader->order, filled, latest);
	cursor_skip(records, next - records->next);
}

void perf_queue_samples(PerfReader *reader, Cursor *records)
{
	if (!reader->with_chains)
		queue_shortened(reader, records);

	const uint8_t *next = records->next, *end = next + records->left;
	uint64_t latest = 0;

	for (size_t size; (size = sample_size(next, end, reader->big_endian)); next += size) {
		uint64_t time = perf_sample_time(reader, next, size);
		latest = MAX(latest, time);
	}
	if (next > records->next)
		perf_order_add_samples(reader->order, cursor_take(records, next - records->next),
				       latest);
}
