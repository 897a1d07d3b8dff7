#include "agent/tally.h"

#include "agent/host.h"

#include <stdlib.h>

/* Past this many frames, a sample with a stack not seen before is counted without its callers. */
enum { MAX_FRAMES = 1 << 19 };

typedef struct TallyFrame {
	Place place;
	uint32_t caller;
	uint64_t samples;
} TallyFrame;

static uint32_t *find_slot(const Tally *tally, uint32_t caller, Place place)
{
	uint64_t hash = (place.offset ^ (uintptr_t)place.object ^ (uint64_t)caller << 32) *
			UINT64_C(0x9e3779b97f4a7c15);
	for (size_t i = hash >> 32;; i++) {
		uint32_t *slot = &tally->slots[i & (tally->slot_count - 1)];
		if (*slot == 0)
			return slot;
		const TallyFrame *frame = &tally->frames[*slot - 1];
		if (frame->caller == caller && frame->place.object == place.object &&
		    frame->place.offset == place.offset)
			return slot;
	}
}

static void grow_slots(Tally *tally)
{
	free(tally->slots);
	tally->slot_count = tally->slot_count ? 2 * tally->slot_count : 1024;
	tally->slots = base_need(calloc(tally->slot_count, sizeof *tally->slots));
	for (size_t i = 0; i < tally->count; i++)
		*find_slot(tally, tally->frames[i].caller, tally->frames[i].place) = i + 1;
}

/* The frame's number; 0 if it is new and may not be added. */
static uint32_t intern(Tally *tally, uint32_t caller, Place place, bool may_add)
{
	if (2 * tally->count >= tally->slot_count)
		grow_slots(tally);
	uint32_t *slot = find_slot(tally, caller, place);
	if (*slot == 0 && may_add) {
		tally->frames = base_grow(tally->frames, &tally->capacity, tally->count,
					  sizeof(TallyFrame));
		tally->frames[tally->count++] = (TallyFrame){place, caller};
		*slot = tally->count;
	}
	return *slot;
}

void tally_add(Tally *tally, const Place *stack, size_t depth)
{
	uint32_t frame = 0;
	while (depth-- > 0) {
		frame = intern(tally, frame, stack[depth], tally->count < MAX_FRAMES);
		if (frame == 0)
			break;
	}
	if (frame == 0)
		frame = intern(tally, 0, stack[0], true);
	tally->frames[frame - 1].samples++;
	tally->samples++;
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

static uint32_t function_number(Place place, SentCounts *sent)
{
	Object *object = place.object;
	if (object->number == 0)
		send_object(object, sent);
	const ElfFunction *function = object_function(object, place.offset);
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

void tally_send(const Tally *tally)
{
	SentCounts sent = {0};
	for (size_t i = 0; i < tally->count; i++) {
		const TallyFrame *frame = &tally->frames[i];
		/* Kernel addresses are secrets that a recording must not carry away. */
		bool is_secret = frame->place.object->kind == OBJECT_KERNEL;
		WireFrame message = {frame->caller, function_number(frame->place, &sent),
				     is_secret ? WIRE_UNKNOWN : frame->place.offset,
				     frame->samples};
		host_send(&(WireMessage){WIRE_FRAME, .frame = message});
	}
}

void tally_clear(Tally *tally)
{
	free(tally->frames);
	free(tally->slots);
	*tally = (Tally){0};
}
