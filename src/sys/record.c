#include "sys/record.h"

#include <math.h>

#define MEMBER(type, record, offset) G_STRUCT_MEMBER(type, record, (glong)(offset))

int word_index(const char *const *words, const char *word)
{
	for (int i = 0; words[i]; i++)
		if (g_strcmp0(words[i], word) == 0)
			return i;
	return -1;
}

const Field *record_field(const RecordType *type, const char *name)
{
	for (const Field *field = type->fields; field->name; field++)
		if (g_str_equal(field->name, name))
			return field;
	return NULL;
}

static bool fits(FieldType type, const json_t *value)
{
	switch (type) {
	case FIELD_TYPE_FLAG:
		return json_is_boolean(value) || json_is_integer(value);
	case FIELD_TYPE_INT32:
	case FIELD_TYPE_INT64:
	case FIELD_TYPE_OPTIONAL_INT:
	case FIELD_TYPE_REAL:
		return json_is_number(value);
	case FIELD_TYPE_TEXT:
	case FIELD_TYPE_WORD:
		return json_is_string(value);
	case FIELD_TYPE_STRINGS:
	case FIELD_TYPE_LIST:
		return json_is_array(value);
	case FIELD_TYPE_RECORD:
		return json_is_object(value);
	case FIELD_TYPE_JSON:
		break;
	}
	return true;
}

static char *keep_text(Arena *arena, const json_t *value)
{
	return arena_keep(arena, g_strdup(json_string_value(value)));
}

static char **keep_strings(Arena *arena, const json_t *array)
{
	char **strings = arena_array(arena, char *, json_array_size(array));

	for (size_t i = 0; i < json_array_size(array); i++)
		strings[i] = keep_text(arena, json_array_get(array, i));
	return strings;
}

static bool set_list(const Field *field, void *record, const json_t *array, Arena *arena,
		     GError **error)
{
	size_t count = json_array_size(array), size = field->record->size;
	char *items = arena_keep(arena, g_malloc0_n(count + 1, size));

	MEMBER(void *, record, field->offset) = items;
	MEMBER(size_t, record, field->count_offset) = count;
	for (size_t i = 0; i < count; i++)
		if (!record_from_json(field->record, items + i * size, json_array_get(array, i),
				      arena, error))
			return false;
	return true;
}

/* Converting a real that does not fit is undefined, so it stops at the nearest end. */
static int64_t to_integer(const json_t *value)
{
	double real = json_real_value(value);

	if (!json_is_real(value))
		return json_integer_value(value);
	if (fabs(real) < 0x1p63)
		return (int64_t)real;
	return real > 0 ? INT64_MAX : INT64_MIN;
}

bool record_set(const Field *field, void *record, const json_t *value, Arena *arena, GError **error)
{
	void *member = (char *)record + field->offset;
	bool given = value && !json_is_null(value);
	int64_t integer = to_integer(value);

	if (given && !fits(field->type, value))
		return error_set(error, "\"%s\" has a value of the wrong type", field->name);
	switch (field->type) {
	case FIELD_TYPE_FLAG:
		*(bool *)member = json_is_true(value) || integer;
		break;
	case FIELD_TYPE_INT32:
		*(int32_t *)member = (int32_t)integer;
		break;
	case FIELD_TYPE_INT64:
		*(int64_t *)member = integer;
		break;
	case FIELD_TYPE_OPTIONAL_INT:
		*(OptionalInt *)member = (OptionalInt){integer, given};
		break;
	case FIELD_TYPE_REAL:
		*(double *)member = given ? json_number_value(value) : NAN;
		break;
	case FIELD_TYPE_TEXT:
		*(char **)member = keep_text(arena, value);
		break;
	case FIELD_TYPE_STRINGS:
		*(char ***)member = given ? keep_strings(arena, value) : NULL;
		break;
	case FIELD_TYPE_JSON:
		*(json_t **)member =
			given ? arena_keep_json(arena, json_incref((json_t *)value)) : NULL;
		break;
	case FIELD_TYPE_WORD:
		*(int *)member = word_index(field->words, json_string_value(value));
		return *(int *)member >= 0 ||
		       error_set(error, "\"%s\" is not a known %s",
				 given ? json_string_value(value) : "", field->name);
	case FIELD_TYPE_RECORD:
		return !given || record_from_json(field->record, member, value, arena, error);
	case FIELD_TYPE_LIST:
		return set_list(field, record, value, arena, error);
	}
	return true;
}

bool record_from_json(const RecordType *type, void *record, const json_t *object, Arena *arena,
		      GError **error)
{
	memset(record, 0, type->size);
	for (const Field *field = type->fields; field->name; field++) {
		const json_t *value = type->is_tuple ? json_array_get(object, field - type->fields)
						     : json_object_get(object, field->name);

		if (!record_set(field, record, value, arena, error))
			return error_prefix(error, "%s", type->name);
	}
	return true;
}

static json_t *member_to_json(const Field *field, const void *record)
{
	const void *member = (const char *)record + field->offset;

	switch (field->type) {
	case FIELD_TYPE_FLAG:
		return json_boolean(*(const bool *)member);
	case FIELD_TYPE_INT32:
		return json_integer(*(const int32_t *)member);
	case FIELD_TYPE_INT64:
		return json_integer(*(const int64_t *)member);
	case FIELD_TYPE_OPTIONAL_INT:
		return ((const OptionalInt *)member)->is_set
			       ? json_integer(((const OptionalInt *)member)->value)
			       : json_null();
	case FIELD_TYPE_REAL:
		return json_finite(*(const double *)member);
	case FIELD_TYPE_TEXT:
		return json_text(*(const char *const *)member);
	case FIELD_TYPE_STRINGS:
		return *(void *const *)member ? json_from_strv(*(const char *const *const *)member)
					      : json_null();
	case FIELD_TYPE_JSON:
		return *(void *const *)member ? json_incref(*(json_t *const *)member) : json_null();
	case FIELD_TYPE_WORD:
		return json_string(field->words[*(const int *)member]);
	case FIELD_TYPE_RECORD:
		return record_to_json(field->record, member);
	case FIELD_TYPE_LIST:
		break;
	}
	return records_to_json(field->record, *(const void *const *)member,
			       MEMBER(const size_t, record, field->count_offset));
}

json_t *record_to_json(const RecordType *type, const void *record)
{
	json_t *object = type->is_tuple ? json_array() : json_object();

	for (const Field *field = type->fields; field->name; field++) {
		if (type->is_tuple)
			json_array_append_new(object, member_to_json(field, record));
		else
			json_object_set_new(object, field->name, member_to_json(field, record));
	}
	return object;
}

json_t *records_to_json(const RecordType *type, const void *records, size_t count)
{
	json_t *array = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(array,
				      record_to_json(type, (const char *)records + i * type->size));
	return array;
}
