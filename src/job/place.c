#include "job/place.h"

Place place_member(const Place *object, const char *key)
{
	Place member = {.parent = object, .key = key};
	const char *name;
	json_t *value;

	/* jansson iterates in the order of the text. */
	json_object_foreach ((json_t *)object->value, name, value) {
		if (g_str_equal(name, key)) {
			member.value = value;
			break;
		}
		member.ordinal++;
	}
	return member;
}

Place place_element(const Place *array, size_t index)
{
	return (Place){array, json_array_get(array->value, index), NULL, index};
}

char *place_describe(const Place *place)
{
	if (!place->parent)
		return g_strdup("");

	g_autofree char *parent = place_describe(place->parent);
	if (place->key)
		return g_strconcat(parent, *parent ? "." : "", place->key, NULL);
	return g_strdup_printf("%s[%zu]", parent, place->ordinal);
}

static const char *skip_space(const char *at)
{
	return at + strspn(at, " \t\r\n");
}

static const char *skip_string(const char *at)
{
	for (at++; *at != '"'; at++)
		if (*at == '\\')
			at++;
	return at + 1;
}

/* From the start of one child to the start of the next, which must exist. */
static const char *skip_child(const char *at)
{
	int depth = 0;

	while (depth > 0 || *at != ',') {
		depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
		at = *at == '"' ? skip_string(at) : at + 1;
	}
	return skip_space(at + 1);
}

static const char *find_start(const Place *place, const char *text)
{
	if (!place->parent)
		return skip_space(text);

	const char *at = find_start(place->parent, text);
	if (!place->value)
		return at;
	if (place->parent->key)
		at = skip_space(skip_space(skip_string(at)) + 1);
	at = skip_space(at + 1);
	for (size_t i = 0; i < place->ordinal; i++)
		at = skip_child(at);
	return at;
}

Position place_position(const Place *place, const char *text)
{
	const char *start = find_start(place, text);
	Position position = {1, 1};

	for (const char *at = text; at < start; at = g_utf8_next_char(at)) {
		if (*at == '\n')
			position = (Position){position.line + 1, 1};
		else
			position.column++;
	}
	return position;
}
