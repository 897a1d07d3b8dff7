/*
 * The recording is described in docs/profiles.md. Each thing is written just before its first
 * use and the costliest stacks come first, so a file that is cut short keeps what matters most.
 */
#include "profile/recording.h"
#include "profile/write.h"
#include "sys/file.h"

#include <inttypes.h>

/* The numbers under which the things of one kind were written; 0: not yet. */
typedef struct {
	unsigned *by_index;
	unsigned count;
} Numbers;

typedef struct {
	GString *text;
	Numbers objects, functions, locations, stacks;
} Writer;

static unsigned write_object(Writer *writer, const ProfileObject *object)
{
	unsigned *number = &writer->objects.by_index[object->index];

	if (*number == 0) {
		g_string_append_printf(writer->text, "object\t%s\t%s\n", object->build_id,
				       object->path);
		*number = ++writer->objects.count;
	}
	return *number;
}

static unsigned write_function(Writer *writer, const ProfileFunction *function)
{
	unsigned *number = &writer->functions.by_index[function->index];

	if (*number == 0) {
		unsigned object = write_object(writer, function->object);

		g_string_append_printf(writer->text, "function\t%u\t%" PRIu64 "\t%s\t%s\n", object,
				       function->start, function->name ? function->name : "",
				       function->note ? function->note : "");
		*number = ++writer->functions.count;
	}
	return *number;
}

static unsigned write_location(Writer *writer, const ProfileLocation *location)
{
	unsigned *number = &writer->locations.by_index[location->index];

	if (*number == 0) {
		unsigned function = write_function(writer, location->function);

		g_string_append_printf(writer->text, "location\t%u\t%" PRIu64 "\n", function,
				       location->offset);
		*number = ++writer->locations.count;
	}
	return *number;
}

static unsigned write_stack(Writer *writer, const ProfileStack *stack)
{
	if (!stack)
		return 0;
	unsigned *number = &writer->stacks.by_index[stack->index];

	if (*number == 0) {
		unsigned caller = write_stack(writer, stack->caller);
		unsigned location = write_location(writer, stack->location);

		g_string_append_printf(writer->text, "stack\t%u\t%u\n", location, caller);
		*number = ++writer->stacks.count;
	}
	return *number;
}

static int costliest_first(const void *first, const void *second)
{
	const ProfileSample *a = first, *b = second;
	return (a->cost.weight < b->cost.weight) - (a->cost.weight > b->cost.weight);
}

static void write_event(Writer *writer, const Profile *profile, const ProfileEvent *event)
{
	g_autoptr(GArray) samples = g_array_copy(event->samples);

	g_string_append_printf(writer->text,
			       "event\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%s\t%s\n",
			       event->period, event->total.samples, event->total.weight,
			       recording_quality_names[event->quality], event->name);
	g_array_sort(samples, costliest_first);
	for (unsigned i = 0; i < samples->len; i++) {
		const ProfileSample *sample = &g_array_index(samples, ProfileSample, i);
		unsigned stack = write_stack(writer, sample->stack);

		g_string_append_printf(writer->text, "sample\t%u\t%" PRIu64 "\t%" PRIu64 "\n",
				       stack, sample->cost.samples, sample->cost.weight);
	}
	for (unsigned i = 0; event->inclusive && i < profile->functions->len; i++) {
		const uint64_t *weight =
			g_hash_table_lookup(event->inclusive, profile->functions->pdata[i]);
		if (!weight)
			continue;
		unsigned function = write_function(writer, profile->functions->pdata[i]);
		g_string_append_printf(writer->text, "inclusive\t%u\t%" PRIu64 "\n", function,
				       *weight);
	}
}

static void write_header(GString *text, const Profile *profile)
{
	const ProfileOrigin *origin = &profile->origin;

	g_string_append_printf(text, RECORDING_MAGIC "%d\n", RECORDING_VERSION);
	g_string_append_printf(text, "run\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%d\n",
			       profile_round(profile->seconds * 1e9), profile->lost,
			       profile->throttled, profile->truncated);
	g_string_append_printf(text, "origin\t%" PRIu64 "\t%s\t%s\n", origin->kernel_text,
			       origin->kernel_release, origin->host);
	for (unsigned i = 0; i < profile->counters->len; i++) {
		const ProfileCounter *counter =
			&g_array_index(profile->counters, ProfileCounter, i);
		g_string_append_printf(text, "counter\t%" PRIu64 "\t%s\n", counter->value,
				       counter->name);
	}
	for (unsigned i = 0; i < profile->warnings->len; i++)
		g_string_append_printf(text, "warning\t%s\n", (char *)profile->warnings->pdata[i]);
}

GBytes *profile_to_recording(const Profile *profile)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree unsigned *objects = g_new0(unsigned, profile->objects->len);
	g_autofree unsigned *functions = g_new0(unsigned, profile->functions->len);
	g_autofree unsigned *locations = g_new0(unsigned, profile->locations->len);
	g_autofree unsigned *stacks = g_new0(unsigned, profile->stacks->len);
	Writer writer = {text, {objects}, {functions}, {locations}, {stacks}};

	write_header(text, profile);
	for (unsigned i = 0; i < profile->events->len; i++)
		write_event(&writer, profile, profile->events->pdata[i]);
	g_string_append(text, "end\n");
	return pack_gzip(text->str, text->len);
}

bool profile_write_recording(const Profile *profile, const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = profile_to_recording(profile);
	return file_write_atomic(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
				 error);
}
