/* Folded stacks: "outer;inner 42" on each line. */
#include "profile/read/formats.h"
#include "sys/text.h"

#include <string.h>

enum {
	/* Fractions are kept to this many parts. */
	FRACTION_SCALE = 1000,
	/* Numbers above both of these are periods: no sampler takes so many samples. */
	PERIODS_TOTAL = 10000000,
	PERIODS_PER_STACK = 100000,
	/* A common divisor is believed to be the period if it is large and still leaves this many.
	 */
	PERIOD_MINIMUM = 1000,
	SAMPLES_MINIMUM = 100,
};

/* Gives the space before the number that ends a line. */
static char *find_number(char *line, double *value)
{
	char *space = line + strlen(line);

	while (space > line && *space != ' ' && *space != '\t')
		space--;
	char *end = space + 1;
	/* "1,234" could be a thousand times "1.234". */
	if (space <= skip_space(line) || strchr(end, ',') || !scan_real(&end, value) || *end)
		return NULL;
	return space;
}

bool folded_is_line(char *line)
{
	double value;
	return find_number(line, &value);
}

static const ProfileStack *read_stack(Profile *profile, char *frames)
{
	const ProfileObject *unnamed = profile_object(profile, "", NULL);
	const ProfileStack *stack = NULL;

	for (char *name; (name = strsep(&frames, ";"));) {
		const ProfileObject *object = unnamed;

		g_strstrip(name);
		if (g_str_has_suffix(name, "_[k]")) {
			name[strlen(name) - strlen("_[k]")] = '\0';
			object = profile_object(profile, PROFILE_KERNEL, NULL);
		}
		if (!*name && stack)
			continue;
		if (!*name || g_str_equal(name, PROFILE_UNKNOWN))
			name = NULL;

		const ProfileFunction *function = profile_function(profile, object, name, NULL, 0);
		stack = profile_stack(profile, stack,
				      profile_location(profile, function, PROFILE_NO_OFFSET));
	}
	return stack;
}

static uint64_t common_divisor(const GArray *samples)
{
	uint64_t divisor = 0;

	for (unsigned i = 0; i < samples->len; i++) {
		for (uint64_t rest = g_array_index(samples, ProfileSample, i).cost.weight; rest;) {
			uint64_t next = divisor % rest;

			divisor = rest;
			rest = next;
		}
	}
	return divisor;
}

/* The format does not say whether its numbers are samples or periods. */
static void infer_samples(ProfileEvent *event, bool fractions)
{
	uint64_t total = event->total.weight, period = 1;

	if (fractions) {
		period = 0;
	} else if (total > PERIODS_TOTAL && total / event->samples->len > PERIODS_PER_STACK) {
		period = common_divisor(event->samples);
		if (period < PERIOD_MINIMUM || total / period < SAMPLES_MINIMUM)
			period = 0;
	}
	event->period = period;
	event->quality = period > 1 ? PROFILE_SAMPLES_ESTIMATED : PROFILE_SAMPLES_EXACT;
	if (period == 0) {
		event->quality = PROFILE_SAMPLES_UNKNOWN;
		return;
	}
	for (unsigned i = 0; i < event->samples->len; i++) {
		ProfileCost *cost = &g_array_index(event->samples, ProfileSample, i).cost;
		cost->samples = cost->weight / period;
	}
	event->total.samples = total / period;
}

static void scale_weights(ProfileEvent *event)
{
	/* Summed anew, since large weights round differently from their total. */
	event->total.weight = 0;
	for (unsigned i = 0; i < event->samples->len; i++) {
		ProfileCost *cost = &g_array_index(event->samples, ProfileSample, i).cost;

		cost->weight = profile_round((double)cost->weight * FRACTION_SCALE);
		profile_cost_add(&event->total, *cost);
	}
}

bool folded_read(Profile *profile, Lines *lines, GError **error)
{
	ProfileEvent *event = profile_event(profile, "samples");
	bool fractions = false;
	unsigned stacks = 0, with_two_numbers = 0;

	for (char *line; (line = lines_next(lines));) {
		double value = 0;
		char *space = find_number(line, &value);

		if (*skip_space(line) == '\0' || (*line == '#' && !(space && strchr(line, ';'))))
			continue;
		if (lines->unfinished && (!space || input_was_cut_short(lines->input))) {
			profile->truncated = true;
			break;
		}
		if (!space) {
			g_autofree char *shown = text_clean_line(line, 60);
			return error_set(error,
					 "line %u is not a folded stack such as \"main;parse 42\": "
					 "\"%s\"",
					 lines->number, shown);
		}
		if (!fractions && value < 1e15 && value != (double)(uint64_t)value) {
			fractions = true;
			scale_weights(event);
		}
		ProfileCost cost = {
			.weight = profile_round(value * (fractions ? FRACTION_SCALE : 1))};
		*space = '\0';
		stacks++;
		with_two_numbers += folded_is_line(line);
		if (cost.weight > 0)
			profile_event_add(event, read_stack(profile, line), cost);
		if (!read_check_limits(profile, error))
			return false;
	}
	if (stacks > 1 && with_two_numbers == stacks)
		return error_set(error, "has two numbers on each line, as in a difference; give "
					"both profiles to bisect diff");
	infer_samples(event, fractions);
	return true;
}
