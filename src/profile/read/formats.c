#include "profile/read/formats.h"

bool read_check_limits(const Profile *profile, GError **error)
{
	if (profile->events->len > READ_EVENT_LIMIT)
		return error_set(error, "holds more than %d events", READ_EVENT_LIMIT);
	if (MAX(profile->functions->len, profile->objects->len) > READ_FUNCTION_LIMIT)
		return error_set(error, "holds more than %d functions", READ_FUNCTION_LIMIT);
	if (MAX(profile->stacks->len, profile->locations->len) > READ_STACK_LIMIT)
		return error_set(error, "holds more than %d different frames", READ_STACK_LIMIT);
	return true;
}

void read_add_sample(ProfileEvent *event, const ProfileStack *stack, uint64_t period)
{
	event->period = event->total.samples == 0 || event->period == period ? period : 0;
	profile_event_add(event, stack, (ProfileCost){1, period});
}
