#include "web/parameters.h"

#include "report/choose.h"

enum { LONGEST_VALUE = 8000 /* a C++ name can be long */ };

static bool has_control(const char *text)
{
	while (*text && !g_ascii_iscntrl(*text))
		text++;
	return *text;
}

char *parameter_decode(const char *encoded, GError **error)
{
	g_autofree char *text = g_uri_unescape_string(encoded, NULL);

	if (!text || !g_utf8_validate(text, -1, NULL) || has_control(text))
		return page_refuse(error, HTTP_BAD_REQUEST,
				   "The address is not percent-encoded UTF-8 text.");
	if (strlen(text) > LONGEST_VALUE)
		return page_refuse(error, HTTP_BAD_REQUEST,
				   "A part of the address is longer than %d bytes.", LONGEST_VALUE);
	return g_steal_pointer(&text);
}

/* NULL if the value is good. */
static char *describe_need(const Parameter *parameter, const char *value)
{
	int64_t most = parameter->most ? parameter->most : G_MAXINT64;

	if (parameter->type == PARAMETER_COMMIT && !report_check_id(value, NULL))
		return g_strdup("4 to 40 hexadecimal digits of a commit's id");
	if (parameter->type == PARAMETER_NUMBER &&
	    !g_ascii_string_to_unsigned(value, 10, 1, most, NULL, NULL))
		return parameter->most
			       ? g_strdup_printf("a whole number from 1 to %" G_GINT64_FORMAT, most)
			       : g_strdup("a whole number from 1");
	if (parameter->type == PARAMETER_CHOICE && !g_strv_contains(parameter->choices, value)) {
		g_autofree char *choices = g_strjoinv(", ", (char **)parameter->choices);

		return g_strconcat("one of ", choices, NULL);
	}
	return NULL;
}

bool parameter_check(const Parameter *parameter, const char *value, GError **error)
{
	g_autofree char *need = describe_need(parameter, value);

	if (need)
		page_refuse(error, HTTP_BAD_REQUEST, "\"%s\" must be %s, not \"%s\".",
			    parameter->name, need, value);
	return !need;
}

static const Parameter *find_parameter(const Parameter *known, const char *name, GError **error)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (size_t i = 0; i < MOST_PARAMETERS && known[i].name; i++) {
		if (g_str_equal(known[i].name, name))
			return &known[i];
		g_string_append_printf(names, "%s%s", i ? ", " : "", known[i].name);
	}
	return page_refuse(error, HTTP_BAD_REQUEST,
			   "This page has no parameter \"%s\"; it takes %s.", name,
			   names->len ? names->str : "none");
}

static bool add_pair(GHashTable *values, char *pair, const Parameter *known, GError **error)
{
	g_auto(GStrv) sides = g_strsplit(g_strdelimit(pair, "+", ' '), "=", 2);
	g_autofree char *name = parameter_decode(sides[0], error);
	g_autofree char *value = name ? parameter_decode(sides[1] ? sides[1] : "", error) : NULL;
	const Parameter *parameter = value ? find_parameter(known, name, error) : NULL;

	if (!parameter)
		return false;
	if (parameter->type == PARAMETER_COMMIT)
		g_strstrip(value);
	if (!*value)
		return true;
	if (g_hash_table_contains(values, name))
		return page_refuse(error, HTTP_BAD_REQUEST, "\"%s\" is given twice.", name);
	g_hash_table_insert(values, (char *)parameter->name, g_strdup(value));
	return parameter_check(parameter, value, error);
}

GHashTable *parameters_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
}

bool parameters_parse(GHashTable *values, const char *query, const Parameter *known, GError **error)
{
	g_auto(GStrv) pairs = g_strsplit(query ? query : "", "&", -1);
	bool is_good = true;

	/* Mail and chat programs add utm_ parameters to the links that they pass on. */
	for (char **pair = pairs; *pair; pair++)
		if (**pair && !g_str_has_prefix(*pair, "utm_"))
			is_good &= add_pair(values, *pair, known, is_good ? error : NULL);
	for (size_t i = 0; is_good && i < MOST_PARAMETERS && known[i].name; i++)
		if (known[i].required && !g_hash_table_contains(values, known[i].name))
			return page_refuse(error, HTTP_BAD_REQUEST,
					   "This page needs the parameter \"%s\".", known[i].name);
	return is_good;
}
