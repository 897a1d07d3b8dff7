#include "scheduler/message.h"

json_t *message_write(const RecordType *type, const void *message)
{
	if (!type)
		return json_incref((json_t *)message);
	return record_to_json(type, message);
}

void *message_read(const RecordType *type, const json_t *json, Arena *arena, GError **error)
{
	if (!type)
		return arena_keep_json(arena, json_incref((json_t *)json));

	void *message = arena_keep(arena, g_malloc0(type->size));
	/* The first release wrote a message that is only a list as a bare array. */
	bool good = json_is_array(json) ? record_set(type->fields, message, json, arena, error)
					: record_from_json(type, message, json, arena, error);

	return good ? message : NULL;
}
