#include "agent/histogram.h"

#include "agent/host.h"

#include <stdlib.h>

/* Past this many frames, a sample with a stack not seen before is counted without its callers. */
enum { MAX_FRAMES = 1 << 19 };

typedef struct HistogramFrame {
	Location location;
	uint32_t caller;
	uint64_t samples;
} HistogramFrame;

static uint32_t *find_slot(const Histogram *histogram, uint32_t caller, Location location)
{
	uint64_t hash = (location.offset ^ (uintptr_t)location.object ^ (uint64_t)caller << 32) *
			UINT64_C(0x9e3779b97f4a7c15);
	for (size_t i = hash >> 32;; i++) {
		uint32_t *slot = &histogram->slots[i & (histogram->slot_count - 1)];
		if (*slot == 0)
			return slot;
		const HistogramFrame *frame = &histogram->frames[*slot - 1];
		if (frame->caller == caller && frame->location.object == location.object &&
		    frame->location.offset == location.offset)
			return slot;
	}
}

static void grow_slots(Histogram *histogram)
{
	free(histogram->slots);
	histogram->slot_count = histogram->slot_count ? 2 * histogram->slot_count : 1024;
	histogram->slots = base_need(calloc(histogram->slot_count, sizeof *histogram->slots));
	for (size_t i = 0; i < histogram->count; i++)
		*find_slot(histogram, histogram->frames[i].caller, histogram->frames[i].location) =
			i + 1;
}

/* The frame's number; 0 if it is new and may not be added. */
static uint32_t intern(Histogram *histogram, uint32_t caller, Location location, bool may_add)
{
	if (2 * histogram->count >= histogram->slot_count)
		grow_slots(histogram);
	uint32_t *slot = find_slot(histogram, caller, location);
	if (*slot == 0 && may_add) {
		histogram->frames = base_grow(histogram->frames, &histogram->capacity,
					      histogram->count, sizeof(HistogramFrame));
		histogram->frames[histogram->count++] = (HistogramFrame){location, caller};
		*slot = histogram->count;
	}
	return *slot;
}

void histogram_add(Histogram *histogram, const Location *stack, size_t depth)
{
	uint32_t frame = 0;
	while (depth-- > 0) {
		frame = intern(histogram, frame, stack[depth], histogram->count < MAX_FRAMES);
		if (frame == 0)
			break;
	}
	if (frame == 0)
		frame = intern(histogram, 0, stack[0], true);
	histogram->frames[frame - 1].samples++;
	histogram->samples++;
}

typedef struct {
	uint32_t objects, functions;
} SentCounts;

static void send_object(Object *object, SentCounts *sent)
{
	size_t functions = object->functions ? object->functions->count : 0;
	object->number = ++sent->objects;
	object->function_numbers = base_need(calloc(functions + 1, sizeof(uint32_t)));
	WireObject message = {object->path, object->file ? object->file->build_id : NULL};
	host_send(&(WireMessage){WIRE_OBJECT, .object = message});
}

static uint32_t function_number(Location location, SentCounts *sent)
{
	Object *object = location.object;
	if (object->number == 0)
		send_object(object, sent);
	const ElfFunction *function = object_function(object, location.offset);
	uint32_t *number =
		&object->function_numbers[function ? function - object->functions->items + 1 : 0];
	if (*number == 0) {
		*number = ++sent->functions;
		WireFunction message = {object->number};
		if (function) {
			message.name = function->name;
			message.start = object->file ? object_function_start(object, function) : 0;
		}
		host_send(&(WireMessage){WIRE_FUNCTION, .function = message});
	}
	return *number;
}

void histogram_send(const Histogram *histogram, const Objects *mapped)
{
	SentCounts sent = {0};
	for (size_t i = 0; i < histogram->count; i++) {
		const HistogramFrame *frame = &histogram->frames[i];
		/* Kernel addresses are secrets that a recording must not carry away. */
		bool is_secret = frame->location.object->kind == OBJECT_KERNEL;
		WireFrame message = {frame->caller, function_number(frame->location, &sent),
				     is_secret ? WIRE_UNKNOWN : frame->location.offset,
				     frame->samples};
		host_send(&(WireMessage){WIRE_FRAME, .frame = message});
	}
	for (size_t i = 0; mapped && i < OBJECT_BUCKETS; i++)
		for (Object *object = mapped->buckets[i]; object; object = object->next)
			if (object->kind == OBJECT_FILE && object->number == 0)
				send_object(object, &sent);
}

void histogram_clear(Histogram *histogram)
{
	free(histogram->frames);
	free(histogram->slots);
	*histogram = (Histogram){0};
}
