#include "agent/sampler.h"

#include "agent/events.h"
#include "agent/histogram.h"
#include "agent/host.h"
#include "agent/leaf.h"
#include "agent/spaces.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	MAX_DEPTH = 256,
	ROUNDS_PER_SWEEP = 16,
	NOTICE_SAMPLES = 100, /* in one object, before it is judged */
	/* Reading the kernel's symbols takes longer than a shorter stay there lasted. */
	KERNEL_SAMPLES_WORTH_NAMING = 40,
};

/* The records, as linux/perf_event.h describes them for the attributes in events.c. */
typedef struct {
	struct perf_event_header header;
	uint64_t address;
	uint32_t pid, thread;
	uint64_t time;
	uint64_t depth, chain[]; /* with call chains only; then what leaf.h asks for */
} SampleRecord;

typedef struct {
	struct perf_event_header header;
	uint32_t pid, thread;
	uint64_t start, size, file_offset;
	/* MMAP has its path here; MMAP2 has these first. */
	uint64_t device, inode, generation, protection;
	char path[];
} MapRecord;

typedef struct {
	struct perf_event_header header;
	uint32_t pid, parent;
} ForkRecord;

typedef struct {
	struct perf_event_header header;
	uint64_t event, count;
} LostRecord;

typedef struct {
	uint64_t time;
	size_t position;
} Pending;

struct Sampler {
	EventChoice choice;
	Events events;
	uint32_t own_pid;
	bool sends_notices;
	WireBuffer records, later; /* drained, and not yet counted */
	uint64_t latest_time;
	uint64_t first_time, last_time; /* of the records of this command */
	unsigned rounds;
	Objects objects;
	Object *kernel, *unknown;
	Spaces spaces;
	Histogram histogram;
	WireTotals totals;
	uint64_t full_rings;
	bool counters_failed;
};

Sampler *sampler_new(const WireSample *wish)
{
	Sampler *sampler = base_need(calloc(1, sizeof *sampler));
	events_choose(wish, &sampler->choice);
	sampler->own_pid = getpid();
	sampler->kernel = objects_find(&sampler->objects, OBJECT_KERNEL_PATH, 0);
	sampler->unknown = objects_find(&sampler->objects, OBJECT_UNKNOWN_PATH, 0);
	const struct perf_event_attr *chosen = &sampler->choice.attributes;
	WireSample event = {sampler->choice.name, chosen->sample_period, wish->call_chains,
			    !chosen->exclude_kernel};
	host_send(&(WireMessage){WIRE_EVENT, .sample = event});
	return sampler;
}

void sampler_free(Sampler *sampler)
{
	if (!sampler)
		return;
	wire_buffer_clear(&sampler->records);
	wire_buffer_clear(&sampler->later);
	histogram_clear(&sampler->histogram);
	objects_clear(&sampler->objects);
	free(sampler);
}

static void read_process(int pid, void *data)
{
	Sampler *sampler = data;
	spaces_read_process(&sampler->spaces, &sampler->objects, pid);
}

void sampler_attach(Sampler *sampler, const WireExecute *request, int child)
{
	int pid = request->target == WIRE_TARGET_PROCESS ? (int)request->pid : child;
	sampler->sends_notices = request->recording;
	sampler->first_time = sampler->last_time = 0;
	events_open(&sampler->events, &sampler->choice, request->target, pid);
	if (request->target == WIRE_TARGET_PROCESS)
		read_process(pid, sampler);
	else if (request->target == WIRE_TARGET_SYSTEM)
		base_each_pid("/proc", read_process, sampler);
}

size_t sampler_ring_count(const Sampler *sampler)
{
	return sampler->events.ring_count;
}

void sampler_watch_rings(const Sampler *sampler, struct pollfd *fds)
{
	for (size_t i = 0; i < sampler->events.ring_count; i++)
		fds[i] = (struct pollfd){sampler->events.rings[i].fd, POLLIN};
}

static Location locate(Sampler *sampler, int pid, uint64_t address, bool in_kernel)
{
	if (in_kernel)
		return (Location){sampler->kernel, address};
	const Mapping *mapping = spaces_find(&sampler->spaces, pid, address);
	if (!mapping)
		return (Location){sampler->unknown, WIRE_UNKNOWN};
	Object *object = mapping->object;
	if (object->kind == OBJECT_NAMELESS)
		return (Location){object, WIRE_UNKNOWN};
	object_load(object, pid);
	uint64_t base = object->kind == OBJECT_VDSO ? 0 : mapping->file_offset;
	return (Location){object, address - mapping->start + base};
}

/* A caller stands for its whole function. */
static Location start_of(Location location)
{
	const ElfFunction *function = object_function(location.object, location.offset);
	if (function)
		location.offset = object_function_start(location.object, function);
	return location;
}

/* Entry `at` of the chain is the innermost in user space, and lies at `place`. */
static bool find_hidden_caller(Sampler *sampler, const SampleRecord *sample, uint64_t at,
			       Location place, Location *caller)
{
	const uint64_t *words = sample->chain + sample->depth;
	const uint64_t *end = (const void *)((const char *)sample + sample->header.size);
	uint64_t chained = at + 1 < sample->depth ? sample->chain[at + 1] : 0;
	uint64_t address =
		words < end ? leaf_return_address(words, end - words, place, chained) : 0;
	if (!address)
		return false;
	*caller = locate(sampler, (int)sample->pid, address - 1, false);
	return leaf_is_caller(place, *caller);
}

/* Appends to the sampled place, and returns the depth. `hidden` counts callers not in the chain. */
static size_t add_callers(Sampler *sampler, const SampleRecord *sample, Location *stack,
			  size_t *hidden)
{
	size_t depth = 1;
	bool in_kernel = false, is_return_address = false, is_sampled_place = true;
	for (uint64_t i = 0; i < sample->depth && depth < MAX_DEPTH; i++) {
		uint64_t address = sample->chain[i];
		if (address >= (uint64_t)PERF_CONTEXT_MAX) {
			in_kernel = address == (uint64_t)PERF_CONTEXT_KERNEL;
			is_return_address = false;
			continue;
		}
		bool is_repeat = is_sampled_place && address == sample->address;
		Location caller, place = locate(sampler, (int)sample->pid,
						address - is_return_address, in_kernel);
		if (place.object == sampler->unknown)
			break; /* what was taken for a frame pointer was none */
		if (!is_repeat)
			stack[depth++] = start_of(place);
		if (!in_kernel && !is_return_address && depth < MAX_DEPTH &&
		    find_hidden_caller(sampler, sample, i, place, &caller)) {
			stack[depth++] = start_of(caller);
			++*hidden;
		}
		is_sampled_place = false;
		is_return_address = true;
	}
	return depth;
}

static void notice_if_most(Object *object, unsigned kind, uint64_t affected)
{
	if (object->kind != OBJECT_FILE || object->samples < NOTICE_SAMPLES ||
	    2 * affected < object->samples || (object->notices_sent & 1U << kind))
		return;
	object->notices_sent |= 1U << kind;
	host_send(&(WireMessage){WIRE_NOTICE, .notice = {kind, object->path}});
}

static void count_sample(Sampler *sampler, const SampleRecord *sample)
{
	Location stack[MAX_DEPTH];
	bool has_chain = sampler->choice.attributes.sample_type & PERF_SAMPLE_CALLCHAIN;
	bool in_kernel =
		(sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
	if (in_kernel && sampler->choice.has_kernel_clock)
		has_chain = false;
	stack[0] = locate(sampler, (int)sample->pid, sample->address, in_kernel);
	size_t hidden = 0, depth = has_chain ? add_callers(sampler, sample, stack, &hidden) : 1;
	histogram_add(&sampler->histogram, stack, depth);

	Object *object = stack[0].object;
	object->samples++;
	if (sampler->sends_notices) {
		object->unresolved += !object_function(object, stack[0].offset);
		object->without_caller += has_chain && depth - hidden == 1;
		notice_if_most(object, WIRE_NO_SYMBOLS, object->unresolved);
		notice_if_most(object, WIRE_NO_FRAME_POINTERS, object->without_caller);
	}
}

static void note_mapping(Sampler *sampler, const MapRecord *map)
{
	bool has_inode = map->header.type == PERF_RECORD_MMAP2;
	const char *path = has_inode ? map->path : (const char *)map + offsetof(MapRecord, device);
	/* A 32-bit process has another vDSO than the agent's own. */
	if (sizeof(void *) == 8 && map->start <= UINT32_MAX && strcmp(path, "[vdso]") == 0)
		path = "[vdso32]";
	Object *object = objects_find(&sampler->objects, path, has_inode ? map->inode : 0);
	spaces_map(&sampler->spaces, (int)map->pid,
		   (Mapping){map->start, map->start + map->size, map->file_offset, object});
}

static void take_record(Sampler *sampler, const void *record)
{
	const ForkRecord *fork = record;
	switch (((const struct perf_event_header *)record)->type) {
	case PERF_RECORD_SAMPLE:
		/* On an idle system, the agent's reading of symbols would lead the profile. */
		if (((const SampleRecord *)record)->pid != sampler->own_pid)
			count_sample(sampler, record);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		note_mapping(sampler, record);
		break;
	case PERF_RECORD_FORK:
		spaces_fork(&sampler->spaces, (int)fork->parent, (int)fork->pid);
		break;
	case PERF_RECORD_LOST:
		sampler->totals.lost += ((const LostRecord *)record)->count;
		break;
	case PERF_RECORD_THROTTLE:
		sampler->totals.throttled++;
		break;
	default:
		break;
	}
}

static int compare_pending(const void *left, const void *right)
{
	const Pending *a = left, *b = right;
	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (a->position > b->position) - (a->position < b->position);
}

static Pending *sort_by_time(const WireBuffer *records, size_t *count)
{
	Pending *pending = NULL;
	size_t capacity = 0;
	*count = 0;
	for (size_t position = 0; position < records->end;) {
		const SampleRecord *record = (const void *)(records->data + position);
		size_t size = record->header.size;
		if (size < 2 * sizeof(uint64_t) || size > records->end - position)
			host_fail(FAULT_TRANSIENT, "the kernel gave a broken record");
		/* All other records end with their time. */
		const uint64_t *end = (const void *)(records->data + position + size);
		uint64_t time = record->header.type == PERF_RECORD_SAMPLE ? record->time : end[-1];
		pending = base_grow(pending, &capacity, *count, sizeof *pending);
		pending[(*count)++] = (Pending){time, position};
		position += size;
	}
	if (pending)
		qsort(pending, *count, sizeof *pending, compare_pending);
	return pending;
}

/*
 * A mapping and its samples may be in different rings. What is no later than the latest record of
 * the round before cannot be overtaken any more; the rest waits for the next round.
 */
static void drain_until(Sampler *sampler, uint64_t safe_time)
{
	for (size_t i = 0; i < sampler->events.ring_count; i++)
		sampler->full_rings += !ring_drain(&sampler->events.rings[i], &sampler->records);
	size_t count;
	AUTO_FREE Pending *pending = sort_by_time(&sampler->records, &count);
	for (size_t i = 0; i < count; i++) {
		const struct perf_event_header *record =
			(const void *)(sampler->records.data + pending[i].position);
		if (pending[i].time <= safe_time) {
			if (!sampler->first_time)
				sampler->first_time = pending[i].time;
			if (pending[i].time > sampler->last_time)
				sampler->last_time = pending[i].time;
			take_record(sampler, record);
			continue;
		}
		memcpy(base_need(wire_buffer_reserve(&sampler->later, record->size)), record,
		       record->size);
		sampler->later.end += record->size;
		sampler->latest_time = pending[i].time;
	}
	WireBuffer emptied = sampler->records;
	emptied.end = 0;
	sampler->records = sampler->later;
	sampler->later = emptied;
}

void sampler_drain(Sampler *sampler)
{
	drain_until(sampler, sampler->latest_time);
	if (++sampler->rounds % ROUNDS_PER_SWEEP == 0)
		spaces_sweep(&sampler->spaces);
}

uint64_t sampler_detach(Sampler *sampler)
{
	events_disable(&sampler->events);
	drain_until(sampler, UINT64_MAX);
	uint64_t instructions = events_read_counter(sampler->events.instructions);
	uint64_t cycles = events_read_counter(sampler->events.cycles);
	sampler->counters_failed |= !instructions || !cycles;
	sampler->totals.instructions += instructions;
	sampler->totals.cycles += cycles;
	events_close(&sampler->events);
	spaces_clear(&sampler->spaces);
	return sampler->last_time - sampler->first_time;
}

void sampler_report(Sampler *sampler)
{
	if (sampler->kernel->samples >= KERNEL_SAMPLES_WORTH_NAMING)
		object_load(sampler->kernel, 0);
	/* The host checks what a benchmark loaded, whether or not a sample fell there. */
	histogram_send(&sampler->histogram, sampler->sends_notices ? NULL : &sampler->objects);
	WireTotals totals = sampler->totals;
	totals.samples = sampler->histogram.samples;
	/* A loss is only reported with the next record, which may never come. */
	if (totals.lost < sampler->full_rings)
		totals.lost = sampler->full_rings;
	if (sampler->counters_failed)
		totals.instructions = totals.cycles = 0;
	host_send(&(WireMessage){WIRE_TOTALS, .totals = totals});
}
