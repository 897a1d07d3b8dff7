/* Requests and results on their way to and from JSON. */
#pragma once

#include "sys/record.h"

json_t *message_write(const RecordType *type, const void *message);

/* In the arena, or NULL with an error. */
void *message_read(const RecordType *type, const json_t *json, Arena *arena, GError **error);
