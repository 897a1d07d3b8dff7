/* The parts of profile.h that copy from one profile into another. */
#include "profile/profile.h"

#include <fnmatch.h>

typedef struct {
	Profile *into;
	const char *const *patterns; /* NULL: every object counts */
	const ProfileStack **stacks; /* the copies, by the originals' indexes */
} Copy;

static bool object_counts(const Copy *copy, const ProfileObject *object)
{
	/* An object without a path is all that folded stacks have: there is nothing to go by. */
	if (!copy->patterns || !copy->patterns[0] || !object->path[0])
		return true;
	for (const char *const *pattern = copy->patterns; *pattern; pattern++)
		if (g_str_equal(*pattern, object->name) ||
		    fnmatch(*pattern, object->name, 0) == 0 ||
		    fnmatch(*pattern, object->path, 0) == 0)
			return true;
	return false;
}

static const ProfileFunction *copy_function(Profile *into, const ProfileFunction *function)
{
	const ProfileObject *object =
		profile_object(into, function->object->path, function->object->build_id);
	return profile_function(into, object, function->name, function->note, function->start);
}

static const ProfileStack *copy_stack(Copy *copy, const ProfileStack *stack)
{
	if (!stack)
		return NULL;
	if (!copy->stacks[stack->index]) {
		const ProfileFunction *function =
			copy_function(copy->into, stack->location->function);
		const ProfileLocation *location =
			profile_location(copy->into, function, stack->location->offset);

		copy->stacks[stack->index] =
			profile_stack(copy->into, copy_stack(copy, stack->caller), location);
	}
	return copy->stacks[stack->index];
}

static void copy_inclusive(Copy *copy, ProfileEvent *into, GHashTable *inclusive)
{
	GHashTableIter each;
	void *function, *weight;

	g_hash_table_iter_init(&each, inclusive);
	while (g_hash_table_iter_next(&each, &function, &weight))
		profile_event_add_inclusive(into, copy_function(copy->into, function),
					    *(uint64_t *)weight);
}

static void forget_sample_counts(ProfileEvent *event)
{
	for (unsigned i = 0; i < event->samples->len; i++)
		g_array_index(event->samples, ProfileSample, i).cost.samples = 0;
	event->total.samples = event->omitted.samples = 0;
}

static void copy_event(Copy *copy, const ProfileEvent *from)
{
	ProfileEvent *into = profile_event(copy->into, from->name);

	if (into->samples->len == 0)
		into->period = from->period;
	else if (from->samples->len > 0 && into->period != from->period)
		into->period = 0;
	into->quality = MAX(into->quality, from->quality);
	for (unsigned i = 0; i < from->samples->len; i++) {
		const ProfileSample *sample = &g_array_index(from->samples, ProfileSample, i);
		if (object_counts(copy, sample->stack->location->function->object))
			profile_event_add(into, copy_stack(copy, sample->stack), sample->cost);
	}
	/* Neither can be split by object. */
	if (!copy->patterns || !copy->patterns[0]) {
		profile_event_omit(into, from->omitted);
		if (from->inclusive)
			copy_inclusive(copy, into, from->inclusive);
	}
	if (into->quality == PROFILE_SAMPLES_UNKNOWN)
		forget_sample_counts(into);
}

static void copy_profile(Profile *into, const Profile *from, const char *const *patterns)
{
	g_autofree const ProfileStack **stacks = g_new0(const ProfileStack *, from->stacks->len);
	Copy copy = {into, patterns, stacks};

	if (into->events->len == 0)
		into->origin = (ProfileOrigin){profile_string(into, from->origin.host),
					       profile_string(into, from->origin.kernel_release),
					       from->origin.kernel_text};
	for (unsigned i = 0; i < from->events->len; i++)
		copy_event(&copy, from->events->pdata[i]);
	for (unsigned i = 0; i < from->counters->len; i++) {
		const ProfileCounter *counter = &g_array_index(from->counters, ProfileCounter, i);
		profile_count(into, counter->name, counter->value);
	}
	for (unsigned i = 0; i < from->warnings->len; i++)
		profile_warn(into, "%s", (const char *)from->warnings->pdata[i]);
	into->lost += from->lost;
	into->throttled += from->throttled;
	into->seconds += from->seconds;
	into->truncated |= from->truncated;
}

void profile_merge(Profile *into, const Profile *from)
{
	copy_profile(into, from, NULL);
}

Profile *profile_filter(const Profile *profile, const char *const *patterns)
{
	Profile *filtered = profile_new();

	copy_profile(filtered, profile, patterns);
	return filtered;
}
