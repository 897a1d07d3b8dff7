#include "store/match.h"

#include <glib.h>
#include <string.h>

/* A letter without an ASCII form stays itself. GLib would spell a slashed o as "oe". */
static void append_letter(GString *folded, const char *at)
{
	g_autofree char *letter = g_utf8_casefold(at, g_utf8_next_char(at) - at);
	g_autofree char *plain =
		g_str_equal(letter, "\u00f8") ? g_strdup("o") : g_str_to_ascii(letter, "C");

	g_string_append(folded, strchr(plain, '?') ? letter : plain);
}

static char *fold(const char *text)
{
	g_autofree char *valid = g_str_is_ascii(text) ? NULL : g_utf8_make_valid(text, -1);
	g_autofree char *split = valid ? g_utf8_normalize(valid, -1, G_NORMALIZE_ALL) : NULL;
	GString *folded = g_string_sized_new(strlen(text));

	for (const char *at = split ? split : text; *at; at = g_utf8_next_char(at)) {
		if (*at & 0x80) {
			if (!g_unichar_ismark(g_utf8_get_char(at)))
				append_letter(folded, at);
		} else {
			g_string_append_c(folded, g_ascii_tolower(*at));
		}
	}
	return g_string_free(folded, FALSE);
}

static char *close_up_punctuation(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++)
		if (*from != ' ' ||
		    !(g_ascii_ispunct(from[1]) || (to > text && g_ascii_ispunct(to[-1]))))
			*to++ = *from;
	*to = '\0';
	return text;
}

/* A shortened name can be pasted, as what it leaves out parts words. */
static char **split_words(const char *query)
{
	g_autofree char *folded = fold(query);

	return g_regex_split_simple("\\s+|\\.\\.\\.", folded, 0, 0);
}

static void holds_words(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **values)
{
	const char *text = (const char *)sqlite3_value_text(values[0]);
	const char *query = (const char *)sqlite3_value_text(values[1]);
	char **known = sqlite3_get_auxdata(context, 1);
	char **words = known ? known : split_words(query ? query : ""), **word = words;
	g_autofree char *folded = close_up_punctuation(fold(text ? text : ""));

	while (*word && strstr(folded, *word))
		word++;
	sqlite3_result_int(context, !*word);
	if (!known)
		sqlite3_set_auxdata(context, 1, words, (void (*)(void *))g_strfreev);
}

int match_register(sqlite3 *handle)
{
	return sqlite3_create_function(handle, "holds_words", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
				       NULL, holds_words, NULL, NULL);
}
