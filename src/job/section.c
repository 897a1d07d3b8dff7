/* Freeing and writing the structs that the tables of keys describe. */
#include "job/keys.h"

static void clear_list(const Key *key, void *target)
{
	char *items = G_STRUCT_MEMBER(void *, target, key->offset);
	size_t count = G_STRUCT_MEMBER(size_t, target, key->companion);

	for (size_t i = 0; i < count; i++)
		section_clear(key->section, items + i * key->section->size);
	g_free(items);
}

void section_clear(const Section *section, void *target)
{
	for (const Key *key = section->keys; key->name; key++) {
		void *member = G_STRUCT_MEMBER_P(target, key->offset);

		if (key->type == KEY_TEXT)
			g_free(*(char **)member);
		else if (key->type == KEY_TEXTS || key->type == KEY_ENV)
			g_strfreev(*(char ***)member);
		else if (key->type == KEY_LIST)
			clear_list(key, target);
		else if (key->section)
			section_clear(key->section, member);
	}
}

static json_t *env_to_json(char *const *env)
{
	json_t *object = json_object();

	for (; *env; env++) {
		g_auto(GStrv) parts = g_strsplit(*env, "=", 2);
		json_object_set_new(object, parts[0], json_text(parts[1]));
	}
	return object;
}

static json_t *list_to_json(const Key *key, const void *source)
{
	const char *items = G_STRUCT_MEMBER(void *, source, key->offset);
	size_t count = G_STRUCT_MEMBER(size_t, source, key->companion);
	json_t *array = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(
			array, section_to_json(key->section, items + i * key->section->size));
	return array;
}

static json_t *member_to_json(const Key *key, const void *source)
{
	void *member = G_STRUCT_MEMBER_P(source, key->offset);

	switch (key->type) {
	case KEY_TEXT:
		return json_text(*(char **)member);
	case KEY_TEXTS:
		return json_from_strv(*(const char ***)member);
	case KEY_ENV:
		return env_to_json(*(char ***)member);
	case KEY_FLAG:
		return json_boolean(*(bool *)member);
	case KEY_COUNT:
		return json_integer(*(unsigned *)member);
	case KEY_PERIOD:
	case KEY_SIZE:
		return json_integer((json_int_t)(*(uint64_t *)member));
	case KEY_SHARE:
	case KEY_DURATION:
		return json_real(*(double *)member);
	case KEY_METRIC:
		return json_string((*(const Metric *const *)member)->name);
	case KEY_OPTIONAL:
		if (!G_STRUCT_MEMBER(bool, source, key->companion))
			return json_null();
		return section_to_json(key->section, member);
	case KEY_OBJECT:
		return section_to_json(key->section, member);
	case KEY_LIST:
		return list_to_json(key, source);
	case KEY_COMPOSED:
		break;
	}
	return json_null();
}

/* Whether leaving the key out means the same. */
static bool is_implied(const Key *key, const json_t *value)
{
	if (key->fallback || key->required)
		return false;
	if (json_is_object(value))
		return json_object_size(value) == 0 && key->type != KEY_OPTIONAL;
	if (json_is_array(value))
		return json_array_size(value) == 0;
	if (json_is_number(value))
		return json_number_value(value) == 0;
	return json_is_null(value) || json_is_false(value);
}

json_t *section_to_json(const Section *section, const void *source)
{
	json_t *object = json_object();

	for (const Key *key = section->keys; key->name; key++) {
		g_autoptr(json_t) value = member_to_json(key, source);

		if (!is_implied(key, value) || (key->is_given && key->is_given(source)))
			json_object_set(object, key->name, value);
	}
	return object;
}
