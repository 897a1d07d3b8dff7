#include "forge/events.h"

bool forge_is_label(const ForgeClient *client, const json_t *label)
{
	const char *name =
		json_is_string(label) ? json_string_value(label) : json_get_text(label, "name");

	return name && g_ascii_strcasecmp(name, client->settings->label) == 0;
}

bool forge_has_label(const ForgeClient *client, const json_t *labels)
{
	for (size_t i = 0; i < json_array_size(labels); i++)
		if (forge_is_label(client, json_array_get(labels, i)))
			return true;
	return false;
}

const json_t *forge_last_labelling(const ForgeClient *client, const json_t *events, const char *key,
				   const char *value)
{
	const json_t *last = NULL;

	for (size_t i = 0; i < json_array_size(events); i++) {
		const json_t *event = json_array_get(events, i);

		if (g_strcmp0(json_get_text(event, key), value) == 0 &&
		    forge_is_label(client, json_object_get(event, "label")) &&
		    json_get_integer(event, "id") > json_get_integer(last, "id"))
			last = event;
	}
	return last;
}

static GDateTime *read_time(const json_t *object, const char *key)
{
	const char *text = json_get_text(object, key);

	return text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
}

const json_t *forge_push_before(const json_t *pushes, const char *time_key, const json_t *event)
{
	g_autoptr(GDateTime) labelled = read_time(event, "created_at");

	for (size_t i = 0; labelled && i < json_array_size(pushes); i++) {
		g_autoptr(GDateTime) pushed = read_time(json_array_get(pushes, i), time_key);

		/* One at the very same time may have come second. */
		if (pushed && g_date_time_compare(pushed, labelled) < 0)
			return json_array_get(pushes, i);
	}
	return NULL;
}
