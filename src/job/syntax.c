#include "job/syntax.h"

#include "sys/file.h"
#include "sys/text.h"

enum { MAX_FILE_SIZE = 4 << 20 };

/* jansson says what it expected; this guesses at the habit behind the mistake. */
static const char *remedy(const json_error_t *failure, const char *text)
{
	size_t end = MIN((size_t)MAX(failure->position, 0), strlen(text));
	char last = end > 0 ? text[end - 1] : '\0';
	size_t before = end > 0 ? end - 1 : 0;

	while (before > 0 && g_ascii_isspace(text[before - 1]))
		before--;
	if (!strchr("{/", text[strspn(text, " \t\r\n")]))
		return " (the file must be a JSON object, in { } and without comments; convert "
		       "YAML or TOML first)";
	if (strstr(failure->text, "newline") || strstr(failure->text, "control character"))
		return " (close the string, or write a line break as \\n and a tab as \\t)";
	if (strstr(failure->text, "invalid escape"))
		return " (write a backslash as \\\\)";
	if (json_error_code(failure) != json_error_invalid_syntax)
		return "";
	if (last == '/' || last == '#')
		return " (JSON has no comments; use a \"comment\" key)";
	if (last == '\'' || strstr(failure->text, "“"))
		return " (strings take plain double quotes)";
	if ((last == '}' || last == ']') && before > 0 && text[before - 1] == ',')
		return " (remove the comma before it)";
	if (g_str_has_prefix(failure->text, "'}' expected") ||
	    g_str_has_prefix(failure->text, "']' expected"))
		return " (is a comma missing, or the backslash before a quote in a string?)";
	return " (the file must be JSON, with keys and strings in double quotes)";
}

json_t *syntax_parse_file(const char *path, char **text, GError **error)
{
	size_t size;
	g_autofree char *bytes = file_read(path, MAX_FILE_SIZE, &size, error);
	json_error_t failure;

	if (!bytes)
		return NULL;
	*text = text_decode(bytes, size, error);
	if (!*text) {
		error_prefix(error, "%s", path);
		return NULL;
	}
	if (!(*text)[strspn(*text, " \t\r\n")]) {
		error_set(error, "%s:1:1: the file is empty; `bisect init` writes a starter job",
			  path);
		return NULL;
	}

	json_t *document = json_loads(*text, JSON_REJECT_DUPLICATES, &failure);
	if (!document) {
		g_autofree char *cause = text_clean_line(failure.text, 0);

		error_set(error, "%s:%d:%d: %s%s", path, failure.line, MAX(failure.column, 1),
			  cause, remedy(&failure, *text));
	}
	return document;
}
