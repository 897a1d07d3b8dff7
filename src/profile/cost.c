/* The parts of profile.h that count: samples, counters and warnings. */
#include "profile/profile.h"

#include <string.h>

static uint64_t saturated_sum(uint64_t first, uint64_t second)
{
	return first > UINT64_MAX - second ? UINT64_MAX : first + second;
}

void profile_cost_add(ProfileCost *sum, ProfileCost cost)
{
	sum->samples = saturated_sum(sum->samples, cost.samples);
	sum->weight = saturated_sum(sum->weight, cost.weight);
}

void profile_event_add(ProfileEvent *event, const ProfileStack *stack, ProfileCost cost)
{
	unsigned *slot = number_table_get(&event->slots, stack->index);

	if (*slot == 0) {
		ProfileSample sample = {.stack = stack};

		*slot = g_array_append_val(event->samples, sample)->len;
		event->has_chains |= stack->caller != NULL;
	}
	profile_cost_add(&g_array_index(event->samples, ProfileSample, *slot - 1).cost, cost);
	profile_cost_add(&event->total, cost);
}

void profile_event_omit(ProfileEvent *event, ProfileCost cost)
{
	profile_cost_add(&event->omitted, cost);
	profile_cost_add(&event->total, cost);
}

void profile_event_add_inclusive(ProfileEvent *event, const ProfileFunction *function,
				 uint64_t weight)
{
	if (!event->inclusive)
		event->inclusive = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	uint64_t *sum = g_hash_table_lookup(event->inclusive, function);

	if (!sum) {
		sum = g_new0(uint64_t, 1);
		g_hash_table_insert(event->inclusive, (void *)function, sum);
	}
	*sum = saturated_sum(*sum, weight);
}

static ProfileCounter *find_counter(const Profile *profile, const char *name)
{
	for (unsigned i = 0; i < profile->counters->len; i++) {
		ProfileCounter *counter = &g_array_index(profile->counters, ProfileCounter, i);
		if (g_str_equal(counter->name, name))
			return counter;
	}
	return NULL;
}

void profile_count(Profile *profile, const char *counter, uint64_t value)
{
	ProfileCounter added = {profile_string(profile, counter), value};
	ProfileCounter *found = find_counter(profile, added.name);

	if (found)
		found->value = saturated_sum(found->value, value);
	else
		g_array_append_val(profile->counters, added);
}

uint64_t profile_counter(const Profile *profile, const char *name)
{
	const ProfileCounter *counter = find_counter(profile, name);
	return counter ? counter->value : 0;
}

void profile_warn(Profile *profile, const char *format, ...)
{
	va_list arguments;

	if (profile->warnings->len >= PROFILE_MAX_WARNINGS)
		return;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	const char *warning = profile_string(profile, text);
	if (!g_ptr_array_find(profile->warnings, warning, NULL))
		g_ptr_array_add(profile->warnings, (void *)warning);
}

const ProfileEvent *profile_main_event(const Profile *profile)
{
	const ProfileEvent *first = NULL;

	for (unsigned i = 0; i < profile->events->len; i++) {
		const ProfileEvent *event = profile->events->pdata[i];

		if (event->samples->len == 0)
			continue;
		if ((strstr(event->name, "cycles") && !strstr(event->name, "stalled")) ||
		    strstr(event->name, "-clock"))
			return event;
		if (!first)
			first = event;
	}
	return first;
}

static char *base_name(const char *event)
{
	const char *colon = strrchr(event, ':');
	bool modified = colon && colon[1 + strspn(colon + 1, "ukhpPGHISDWe")] == '\0';

	event += g_str_has_prefix(event, "cpu-cycles") ? strlen("cpu-") : 0;
	return modified ? g_strndup(event, colon - event) : g_strdup(event);
}

bool profile_events_are_alike(const char *first, const char *second)
{
	g_autofree char *one = base_name(first), *other = base_name(second);
	return g_str_equal(one, other);
}

const ProfileEvent *profile_choose_event(const Profile *profile, const char *name, GError **error)
{
	g_autoptr(GString) names = g_string_new(NULL);
	const ProfileEvent *chosen = name ? NULL : profile_main_event(profile);

	for (unsigned i = 0; name && i < profile->events->len; i++) {
		const ProfileEvent *event = profile->events->pdata[i];

		if (event->samples->len == 0)
			continue;
		if (g_str_equal(event->name, name) ||
		    (!chosen && profile_events_are_alike(event->name, name)))
			chosen = event;
		g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", event->name);
	}
	if (!chosen && names->len > 0)
		error_set(error, "the profile has no event \"%s\", only %s", name, names->str);
	else if (!chosen)
		error_set(error, "the profile holds no samples");
	return chosen;
}

ProfileCost profile_unresolved(const ProfileEvent *event)
{
	ProfileCost sum = {0};

	for (unsigned i = 0; i < event->samples->len; i++) {
		const ProfileSample *sample = &g_array_index(event->samples, ProfileSample, i);
		if (!profile_function_is_named(sample->stack->location->function))
			profile_cost_add(&sum, sample->cost);
	}
	return sum;
}

uint64_t profile_round(double value)
{
	return value > 0 ? (uint64_t)MIN(value + 0.5, 1e19) : 0;
}
