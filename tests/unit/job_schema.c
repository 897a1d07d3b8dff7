/* The schema and the manual, against the reader's own tables. */
#include "job/keys.h"
#include "support/unit.h"
#include "sys/file.h"

static char *source_file(const char *name)
{
	const char *source = g_getenv("BISECT_SOURCE");

	return g_build_filename(source ? source : ".", name, NULL);
}

/* The definition of the object that a property is, or holds a list of. */
static const json_t *find_object(const json_t *schema, const json_t *node)
{
	const char *reference = json_get_text(node, "$ref");
	const json_t *choices = json_object_get(node, "anyOf"),
		     *items = json_object_get(node, "items");

	if (reference)
		return json_object_get(json_object_get(schema, "$defs"),
				       strrchr(reference, '/') + 1);
	assert_true(items || choices);
	return find_object(schema,
			   items ? items : json_array_get(choices, json_array_size(choices) - 1));
}

static bool lists_as_required(const json_t *object, const char *key)
{
	g_auto(GStrv) required = json_to_strv(json_object_get(object, "required"));

	return g_strv_contains((const char *const *)required, key);
}

/* The job and its sections must be whole only under "else", where nothing can complete them. */
static bool is_required(const json_t *schema, const char *section, const char *key)
{
	for (const json_t *rules = schema; rules; rules = json_object_get(rules, "else")) {
		const json_t *part =
			section ? json_object_get(json_object_get(rules, "properties"), section)
				: rules;

		if (lists_as_required(part, key) ||
		    lists_as_required(json_object_get(part, "items"), key))
			return true;
	}
	return false;
}

static void compare_key(const Key *key, bool required, const json_t *property)
{
	g_autoptr(json_t) fallback =
		key->fallback ? json_loads(key->fallback, JSON_DECODE_ANY, NULL) : NULL;
	const json_t *stated = json_object_get(property, "default");

	if (!json_get_text(property, "description"))
		fail_msg("the schema does not describe \"%s\"", key->name);
	if (key->required && !required)
		fail_msg("the schema does not require \"%s\"", key->name);
	if ((fallback || stated) && !json_equal(fallback, stated))
		fail_msg("the schema has another default for \"%s\"", key->name);
	if (key->type == KEY_COUNT) {
		assert_int_equal(json_get_integer(property, "minimum"), !key->allows_zero);
		assert_int_equal(json_get_integer(property, "maximum"), key->maximum);
	}
}

static void compare_section(const Section *section, const char *name, const json_t *schema,
			    const json_t *object)
{
	const json_t *properties = json_object_get(object, "properties");
	size_t count = 0;

	for (const Key *key = section->keys; key->name; key++) {
		const json_t *property = json_object_get(properties, key->name);

		if (key->snapshot_only)
			continue;
		count++;
		compare_key(key,
			    lists_as_required(object, key->name) ||
				    is_required(schema, name, key->name),
			    property);
		if (key->section)
			compare_section(key->section, key->name, schema,
					find_object(schema, property));
	}
	assert_int_equal(json_object_size(properties), count);
}

TEST(the_schema_has_the_keys_and_defaults_of_the_reader)
{
	g_autofree char *path = source_file("docs/job.schema.json");
	g_autoptr(GError) error = NULL;
	g_autoptr(json_t) schema = json_read_file(path, &error);

	assert_no_error(error);
	compare_section(&job_section, NULL, schema, schema);
}

static void find_rows(const Section *section, const char *prefix, const char *manual)
{
	for (const Key *key = section->keys; key->name; key++) {
		bool is_object = key->section && key->type != KEY_LIST;
		g_autofree char *inner = g_strconcat(key->name, ".", NULL);
		g_autofree char *row = g_strdup_printf("| `%s%s` | %s%s", prefix, key->name,
						       key->fallback ? "`" : "",
						       key->fallback ? key->fallback : "");

		if (key->snapshot_only)
			continue;
		if (key->section)
			find_rows(key->section, is_object ? inner : "", manual);
		else if (!strstr(manual, row))
			fail_msg("the manual has no row that starts %s", row);
	}
}

TEST(the_manual_has_every_key_with_its_default)
{
	g_autofree char *path = source_file("docs/job-file.md");
	g_autoptr(GError) error = NULL;
	g_autofree char *manual = file_read(path, 1 << 20, NULL, &error);

	assert_no_error(error);
	find_rows(&job_section, "", manual);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_schema_has_the_keys_and_defaults_of_the_reader),
		cmocka_unit_test(the_manual_has_every_key_with_its_default),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
