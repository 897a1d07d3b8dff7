#include "passes/pattern.h"

const GRegex *pattern(const char *literal)
{
	static GHashTable *compiled;

	if (!compiled)
		compiled = g_hash_table_new(NULL, NULL);
	GRegex *regex = g_hash_table_lookup(compiled, literal);
	if (!regex) {
		regex = g_regex_new(literal, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF,
				    0, NULL);
		g_assert(regex);
		g_hash_table_insert(compiled, (char *)literal, regex);
	}
	return regex;
}

bool pattern_matches(const char *literal, const char *text)
{
	return g_regex_match(pattern(literal), text, 0, NULL);
}

char *pattern_find(const char *literal, const char *text)
{
	g_autoptr(GMatchInfo) match = NULL;

	return g_regex_match(pattern(literal), text, 0, &match) ? g_match_info_fetch(match, 1)
								: NULL;
}

GPtrArray *pattern_find_all(const char *literal, const char *text)
{
	GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(pattern(literal), text, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL))
		g_ptr_array_add(found, g_match_info_fetch(match, 1));
	return found;
}

char *pattern_replace(const char *literal, const char *text, const char *replacement)
{
	char *replaced = g_regex_replace(pattern(literal), text, -1, 0, replacement, 0, NULL);

	/* The matcher gives up on a line that exhausts its limits. */
	return replaced ? replaced : g_strdup(text);
}

char *next_line(char **rest)
{
	return *rest && **rest ? strsep(rest, "\n") : NULL;
}

unsigned count_lines(const char *text)
{
	unsigned count = 0;

	for (; *text; text++)
		count += *text == '\n' || !text[1];
	return count;
}
