/* jansson with scope-bound cleanup, and values that it cannot refuse. */
#pragma once

#include "sys/error.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A string from any bytes (made valid UTF-8), or null from NULL. */
json_t *json_text(const char *text);

/* A number, or null for NaN and infinities. */
json_t *json_finite(double value);

/* An array of strings from a NULL-terminated vector, which may be NULL; and the way back. */
json_t *json_from_strv(const char *const *strings);
char **json_to_strv(const json_t *array);

/* Members of an object. A missing one gives NULL, 0, NaN or false. */
const char *json_get_text(const json_t *object, const char *key);
json_int_t json_get_integer(const json_t *object, const char *key);
double json_get_number(const json_t *object, const char *key);
bool json_get_flag(const json_t *object, const char *key);

/* Compact text, to be freed with g_free(). */
char *json_to_text(const json_t *value);

/* For the program's own files, of at most 1 GiB. Writing is atomic. */
json_t *json_read_file(const char *path, GError **error);
bool json_write_file(const char *path, const json_t *value, GError **error);
