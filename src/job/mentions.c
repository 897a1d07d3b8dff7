#include "job/mentions.h"

#include <stdbool.h>

/* If `*at` starts $NAME or ${NAME...}, steps over it and returns NAME. */
static char *take_variable(const char **at)
{
	if (**at != '$')
		return NULL;

	bool braced = (*at)[1] == '{';
	const char *name = *at + 1 + braced, *end = name;

	while (g_ascii_isalnum(*end) || *end == '_')
		end++;
	if (end == name)
		return NULL;
	*at = braced && strchr(end, '}') ? strchr(end, '}') + 1 : end;
	return g_strndup(name, end - name);
}

/* `quote` is the open quotation mark, or NUL. Returns whether `c` opened or closed it. */
static bool track_quote(char c, char *quote)
{
	if (*quote ? c != *quote : c != '"' && c != '\'')
		return false;
	*quote = *quote ? '\0' : c;
	return true;
}

static void append_literal(GString *pattern, char c)
{
	if (strchr("*?[\\", c))
		g_string_append_c(pattern, '\\');
	g_string_append_c(pattern, c);
}

static char *read_rest_of_word(const char *at, char quote, const char *benchmark)
{
	GString *pattern = g_string_new(NULL);

	while (*at && (quote || !strchr(" \t\n;&|<>()`", *at)) && pattern->len < 4096) {
		g_autofree char *variable = take_variable(&at);

		if (variable && benchmark && g_str_equal(variable, "BISECT_BENCHMARK")) {
			for (const char *c = benchmark; *c; c++)
				append_literal(pattern, *c);
		} else if (variable) {
			g_string_append_c(pattern, '*');
		} else if (*at == '\\' && at[1]) {
			if (at[1] != '"')
				append_literal(pattern, at[1]);
			at += 2;
		} else {
			if (!track_quote(*at, &quote))
				g_string_append_c(pattern, *at);
			at++;
		}
	}
	return g_string_free(pattern, FALSE);
}

static bool is_written(const char *text, const char *mention)
{
	size_t length = MIN(mention - text, 64);
	g_autofree char *before = g_strndup(mention - length, length);

	return g_regex_match_simple("(>\\|?|\\s-o|\\btee(\\s+-a)?\\s|\\btouch\\s)[\\s\"'\\\\]*$",
				    before, G_REGEX_RAW, 0);
}

void mentions_find(const char *text, const char *benchmark, GPtrArray *read, GPtrArray *written)
{
	char quote = '\0';

	for (const char *at = text; *at;) {
		const char *start = at;
		g_autofree char *variable = take_variable(&at);

		if (!variable) {
			track_quote(*at, &quote);
			at += *at == '\\' && at[1] && at[1] != '$' && quote != '\'' ? 2 : 1;
		} else if (g_str_equal(variable, "BISECT_JOB_DIR")) {
			g_autofree char *rest = read_rest_of_word(at, quote, benchmark);
			size_t slashes = strspn(rest, "/");

			if (slashes > 0)
				g_ptr_array_add(is_written(text, start) ? written : read,
						g_strdup(rest + slashes));
		}
	}
}
