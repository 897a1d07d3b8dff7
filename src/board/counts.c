#include "board/counts.h"

Counts counts_start(Profile *profile)
{
	return (Counts){profile, g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
}

void counts_clear(Counts *counts)
{
	g_ptr_array_unref(counts->objects);
	g_ptr_array_unref(counts->functions);
	g_ptr_array_unref(counts->stacks);
}

static const void *numbered(const GPtrArray *things, uint64_t number)
{
	return number >= 1 && number <= things->len ? things->pdata[number - 1] : NULL;
}

static Profile *profile_for(const Counts *counts, const char *path)
{
	return counts->kernel && g_str_equal(path, PROFILE_KERNEL) ? counts->kernel
								   : counts->profile;
}

static bool add_function(Counts *counts, const WireFunction *told)
{
	const ProfileObject *object = numbered(counts->objects, told->object);

	if (object)
		g_ptr_array_add(counts->functions,
				(void *)profile_function(profile_for(counts, object->path), object,
							 *told->name ? told->name : NULL, NULL,
							 told->start));
	return object != NULL;
}

static bool add_frame(Counts *counts, const WireFrame *frame)
{
	const ProfileStack *caller = numbered(counts->stacks, frame->caller);
	const ProfileFunction *function = numbered(counts->functions, frame->function);
	ProfileCost cost = {frame->samples};

	if (!function || (frame->caller && !caller))
		return false;
	Profile *profile = profile_for(counts, function->object->path);
	ProfileEvent *event = profile->events->pdata[0];
	if ((caller && profile_for(counts, caller->location->function->object->path) != profile) ||
	    !g_uint64_checked_mul(&cost.weight, frame->samples, event->period))
		return false;
	uint64_t offset = frame->offset == WIRE_UNKNOWN ? PROFILE_NO_OFFSET : frame->offset;
	const ProfileStack *stack =
		profile_stack(profile, caller, profile_location(profile, function, offset));
	g_ptr_array_add(counts->stacks, (void *)stack);
	if (cost.samples > 0)
		profile_event_add(event, stack, cost);
	return true;
}

static bool add_totals(const Counts *counts, const WireTotals *totals)
{
	Profile *profile = counts->profile;
	const ProfileEvent *kernel = counts->kernel ? counts->kernel->events->pdata[0] : NULL;
	const ProfileEvent *event = profile->events->pdata[0];

	profile->lost = totals->lost;
	profile->throttled = totals->throttled;
	if (totals->instructions && totals->cycles) {
		profile_count(profile, "instructions", totals->instructions);
		profile_count(profile, "cycles", totals->cycles);
	}
	return totals->samples == event->total.samples + (kernel ? kernel->total.samples : 0);
}

bool counts_add(Counts *counts, const WireMessage *message)
{
	switch (message->type) {
	case WIRE_OBJECT:
		g_ptr_array_add(counts->objects,
				(void *)profile_object(profile_for(counts, message->object.path),
						       message->object.path,
						       message->object.build_id));
		return true;
	case WIRE_FUNCTION:
		return add_function(counts, &message->function);
	case WIRE_FRAME:
		return add_frame(counts, &message->frame);
	case WIRE_TOTALS:
		return add_totals(counts, &message->totals);
	default:
		return false;
	}
}
