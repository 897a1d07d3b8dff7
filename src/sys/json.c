#include "sys/json.h"

#include "sys/file.h"

#include <math.h>

json_t *json_text(const char *text)
{
	if (!text)
		return json_null();
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	return json_string(valid);
}

json_t *json_finite(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_from_strv(const char *const *strings)
{
	json_t *array = json_array();

	for (; strings && *strings; strings++)
		json_array_append_new(array, json_text(*strings));
	return array;
}

char **json_to_strv(const json_t *array)
{
	char **strings = g_new0(char *, json_array_size(array) + 1);
	size_t count = 0;

	for (size_t i = 0; i < json_array_size(array); i++)
		if (json_is_string(json_array_get(array, i)))
			strings[count++] = g_strdup(json_string_value(json_array_get(array, i)));
	return strings;
}

const char *json_get_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

json_int_t json_get_integer(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

double json_get_number(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	return json_is_number(value) ? json_number_value(value) : NAN;
}

bool json_get_flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

char *json_to_text(const json_t *value)
{
	/* GLib and jansson both allocate with malloc(). */
	return json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
}

json_t *json_read_file(const char *path, GError **error)
{
	size_t size = 0;
	json_error_t problem;
	g_autofree char *text = file_read(path, 1 << 30, &size, error);

	if (!text)
		return NULL;
	json_t *value = json_loadb(text, size, 0, &problem);
	if (!value)
		error_set(error, "%s:%d:%d: %s", path, problem.line, problem.column, problem.text);
	return value;
}

bool json_write_file(const char *path, const json_t *value, GError **error)
{
	g_autofree char *text = json_to_text(value);

	if (!text)
		return error_set(error, "cannot write %s: the value is not valid JSON", path);
	return file_write_atomic(path, text, strlen(text), error);
}
