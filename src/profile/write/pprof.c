/* profile.proto, the format of pprof. The numbers are those of its fields. */
#include "code/name.h"
#include "profile/write.h"

#include <string.h>

enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION
};
enum { PROFILE_STRING_TABLE = 6, PROFILE_DURATION_NANOS = 10, PROFILE_DEFAULT_SAMPLE_TYPE = 14 };
enum { VALUE_TYPE_TYPE = 1, VALUE_TYPE_UNIT };
enum { SAMPLE_LOCATION_ID = 1, SAMPLE_VALUE };
enum { MAPPING_ID = 1, MAPPING_FILENAME = 5, MAPPING_BUILD_ID, MAPPING_HAS_FUNCTIONS };
enum { LOCATION_ID = 1, LOCATION_MAPPING_ID, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION_ID = 1 };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME };
enum { WIRE_VARINT = 0, WIRE_BYTES = 2 };

typedef struct {
	GString *message, *part, *inner; /* each is put into the one before it */
	GHashTable *strings;             /* text -> its place in the string table */
} Writer;

static void put_varint(GString *into, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		g_string_append_c(into, (char)(value | 0x80));
	g_string_append_c(into, (char)value);
}

static void put_number(GString *into, unsigned field, uint64_t value)
{
	put_varint(into, field << 3 | WIRE_VARINT);
	put_varint(into, value);
}

static void put_bytes(GString *into, unsigned field, const char *bytes, size_t size)
{
	put_varint(into, field << 3 | WIRE_BYTES);
	put_varint(into, size);
	g_string_append_len(into, bytes, (gssize)size);
}

/* Empties `part` for its next use. */
static void put_part(GString *into, unsigned field, GString *part)
{
	put_bytes(into, field, part->str, part->len);
	g_string_truncate(part, 0);
}

static unsigned string_index(Writer *writer, const char *text)
{
	void *index;

	if (!g_hash_table_lookup_extended(writer->strings, text, NULL, &index)) {
		index = GUINT_TO_POINTER(g_hash_table_size(writer->strings));
		g_hash_table_insert(writer->strings, g_strdup(text), index);
		put_bytes(writer->message, PROFILE_STRING_TABLE, text, strlen(text));
	}
	return GPOINTER_TO_UINT(index);
}

static void put_sample_type(Writer *writer, const char *type, const char *unit)
{
	put_number(writer->part, VALUE_TYPE_TYPE, string_index(writer, type));
	put_number(writer->part, VALUE_TYPE_UNIT, string_index(writer, unit));
	put_part(writer->message, PROFILE_SAMPLE_TYPE, writer->part);
}

/* An event has a column of samples, unless they are unknown or its weights say the same. */
static bool has_sample_column(const ProfileEvent *event)
{
	return event->quality != PROFILE_SAMPLES_UNKNOWN &&
	       event->total.samples != event->total.weight;
}

static void put_sample_types(Writer *writer, const GPtrArray *events)
{
	for (unsigned i = 0; i < events->len; i++) {
		const ProfileEvent *event = events->pdata[i];
		g_autofree char *samples = g_strconcat(event->name, "_samples", NULL);
		bool is_time =
			strstr(event->name, "-clock") && event->total.weight > event->total.samples;

		if (has_sample_column(event))
			put_sample_type(writer, events->len > 1 ? samples : "samples", "count");
		put_sample_type(writer, event->name, is_time ? "nanoseconds" : "count");
	}
}

static void put_sample(Writer *writer, const GPtrArray *events, const ProfileEvent *own,
		       const ProfileSample *sample)
{
	for (const ProfileStack *frame = sample->stack; frame; frame = frame->caller)
		put_varint(writer->inner, frame->location->index + 1);
	put_part(writer->part, SAMPLE_LOCATION_ID, writer->inner);
	for (unsigned i = 0; i < events->len; i++) {
		ProfileCost cost = events->pdata[i] == own ? sample->cost : (ProfileCost){0};

		if (has_sample_column(events->pdata[i]))
			put_varint(writer->inner, MIN(cost.samples, INT64_MAX));
		put_varint(writer->inner, MIN(cost.weight, INT64_MAX));
	}
	put_part(writer->part, SAMPLE_VALUE, writer->inner);
	put_part(writer->message, PROFILE_SAMPLE, writer->part);
}

static void put_mapping(Writer *writer, const ProfileObject *object)
{
	put_number(writer->part, MAPPING_ID, object->index + 1);
	put_number(writer->part, MAPPING_FILENAME, string_index(writer, object->path));
	put_number(writer->part, MAPPING_BUILD_ID, string_index(writer, object->build_id));
	put_number(writer->part, MAPPING_HAS_FUNCTIONS, true);
	put_part(writer->message, PROFILE_MAPPING, writer->part);
}

static void put_function(Writer *writer, const ProfileFunction *function)
{
	g_autofree char *name = name_demangle(function->name);

	put_number(writer->part, FUNCTION_ID, function->index + 1);
	put_number(writer->part, FUNCTION_NAME, string_index(writer, name));
	put_number(writer->part, FUNCTION_SYSTEM_NAME, string_index(writer, function->name));
	put_part(writer->message, PROFILE_FUNCTION, writer->part);
}

static void put_location(Writer *writer, const ProfileLocation *location)
{
	put_number(writer->part, LOCATION_ID, location->index + 1);
	put_number(writer->part, LOCATION_MAPPING_ID, location->function->object->index + 1);
	if (location->offset != PROFILE_NO_OFFSET)
		put_number(writer->part, LOCATION_ADDRESS, location->offset);
	if (location->function->name) {
		put_number(writer->inner, LINE_FUNCTION_ID, location->function->index + 1);
		put_part(writer->part, LOCATION_LINE, writer->inner);
	}
	put_part(writer->message, PROFILE_LOCATION, writer->part);
}

static void put_events(Writer *writer, const Profile *profile)
{
	g_autoptr(GPtrArray) events = g_ptr_array_new();
	const ProfileEvent *main_event = profile_main_event(profile);

	for (unsigned i = 0; i < profile->events->len; i++) {
		ProfileEvent *event = profile->events->pdata[i];
		if (event->samples->len > 0)
			g_ptr_array_add(events, event);
	}
	put_sample_types(writer, events);
	if (main_event)
		put_number(writer->message, PROFILE_DEFAULT_SAMPLE_TYPE,
			   string_index(writer, main_event->name));
	for (unsigned i = 0; i < events->len; i++) {
		const ProfileEvent *event = events->pdata[i];
		for (unsigned j = 0; j < event->samples->len; j++)
			put_sample(writer, events, event,
				   &g_array_index(event->samples, ProfileSample, j));
	}
}

GBytes *profile_to_pprof(const Profile *profile)
{
	g_autoptr(GString) message = g_string_new(NULL);
	g_autoptr(GString) part = g_string_new(NULL);
	g_autoptr(GString) inner = g_string_new(NULL);
	g_autoptr(GHashTable) strings =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Writer writer = {message, part, inner, strings};

	string_index(&writer, "");
	put_events(&writer, profile);
	for (unsigned i = 0; i < profile->objects->len; i++)
		put_mapping(&writer, profile->objects->pdata[i]);
	for (unsigned i = 0; i < profile->locations->len; i++)
		put_location(&writer, profile->locations->pdata[i]);
	for (unsigned i = 0; i < profile->functions->len; i++) {
		const ProfileFunction *function = profile->functions->pdata[i];
		if (function->name)
			put_function(&writer, function);
	}
	put_number(message, PROFILE_DURATION_NANOS,
		   (uint64_t)CLAMP(profile->seconds * 1e9, 0, 9e18));
	return pack_gzip(message->str, message->len);
}
