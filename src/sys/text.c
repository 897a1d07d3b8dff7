#include "sys/text.h"

#include <errno.h>
#include <unistd.h>

/* Direction overrides reorder what follows them on a screen, so they count as controls. */
static bool is_control(gunichar c)
{
	return g_unichar_iscntrl(c) || c == 0x2028 || c == 0x2029 || (c >= 0x202a && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069);
}

static gunichar take_character(const char **at)
{
	gunichar c = g_utf8_get_char_validated(*at, -1);

	if (c == (gunichar)-1 || c == (gunichar)-2)
		return (unsigned char)*(*at)++;
	*at = g_utf8_next_char(*at);
	return c;
}

char *text_clean(const char *text)
{
	GString *clean = g_string_new(NULL);

	for (const char *at = text ? text : ""; *at;) {
		gunichar c = take_character(&at);

		if (c == '\r' && *at == '\n')
			continue;
		g_string_append_unichar(clean, is_control(c) && c != '\n' && c != '\t' ? ' ' : c);
	}
	return g_string_free(clean, FALSE);
}

char *text_clean_line(const char *text, size_t limit)
{
	char *line = g_strdelimit(text_clean(text), "\n\t", ' ');

	if (limit > 3 && (size_t)g_utf8_strlen(line, -1) > limit)
		memcpy(g_utf8_offset_to_pointer(line, (glong)limit - 3), "...", sizeof "...");
	return line;
}

static char *convert(const char *bytes, size_t size, const char *charset, GError **error)
{
	gsize length = size;
	g_autofree char *text =
		charset ? g_convert(bytes, size, "UTF-8", charset, NULL, &length, NULL)
			: g_strndup(bytes, size);

	if (text && strlen(text) == length)
		return g_steal_pointer(&text);
	error_set(error, "this is not text in UTF-8, UTF-16 or Latin-1");
	return NULL;
}

char *text_unmark(const char *bytes, size_t size, GError **error)
{
	if (size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0)
		return convert(bytes + 3, size - 3, NULL, error);
	if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
		return convert(bytes, size, "UTF-16", error);
	if (size >= 2 && !bytes[0] != !bytes[1])
		return convert(bytes, size, bytes[0] ? "UTF-16LE" : "UTF-16BE", error);
	return convert(size ? bytes : "", size, NULL, error);
}

char *text_decode(const char *bytes, size_t size, GError **error)
{
	g_autofree char *text = text_unmark(bytes, size, error);

	if (!text || g_utf8_validate(text, -1, NULL))
		return g_steal_pointer(&text);
	return convert(text, strlen(text), "ISO-8859-1", error);
}

enum { LONGEST_WORD = 63 };

/* Edits, with a swap of neighbours as one. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t rows = strlen(a), columns = strlen(b);
	uint8_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];

	if (rows > LONGEST_WORD || columns > LONGEST_WORD)
		return SIZE_MAX;
	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			if (i == 0 || j == 0) {
				cost[i][j] = i + j;
				continue;
			}
			bool differs = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
			int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;

			best = MIN(best, cost[i - 1][j - 1] + differs);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[rows][columns];
}

const char *text_nearest(const char *word, const char *const *candidates)
{
	size_t least = MAX(strlen(word) / 3, 1) + 1;
	const char *nearest = NULL;

	for (; *candidates; candidates++) {
		size_t distance = edit_distance(word, *candidates);

		if (distance < least) {
			least = distance;
			nearest = *candidates;
		}
	}
	return nearest;
}

char *text_redact(const char *text)
{
	GString *safe = g_string_new(NULL);

	for (const char *mark; (mark = strstr(text, "://"));) {
		const char *authority = mark + strlen("://");
		const char *at = memrchr(authority, '@', strcspn(authority, "/ \t\n\""));
		/* Over ssh a bare name is an account; over HTTP it is often a token. */
		bool is_account = at && mark - text >= 3 && strncmp(mark - 3, "ssh", 3) == 0 &&
				  !memchr(authority, ':', at - authority);

		g_string_append_len(safe, text, authority - text);
		text = authority;
		if (at && !is_account) {
			g_string_append(safe, "***");
			text = at;
		}
	}
	g_string_append(safe, text);
	return g_string_free(safe, FALSE);
}

char *text_unique_id(void)
{
	uint16_t part[8];

	if (getentropy(part, sizeof part) != 0)
		g_error("the kernel gives no random numbers: %s", g_strerror(errno));
	return g_strdup_printf("%04x%04x-%04x-4%03x-%04x-%04x%04x%04x", part[0], part[1], part[2],
			       part[3] & 0xfff, 0x8000 | (part[4] & 0x3fff), part[5], part[6],
			       part[7]);
}

char *text_duration(double seconds)
{
	if (seconds < 100)
		return g_strdup_printf("%.0f s", seconds);
	if (seconds < 100 * 60)
		return g_strdup_printf("%.0f min", seconds / 60);
	if (seconds < 48 * 3600)
		return g_strdup_printf("%.1f h", seconds / 3600);
	return g_strdup_printf("%.1f days", seconds / 86400);
}

char *text_time(int64_t unix_seconds)
{
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(unix_seconds);

	return time ? g_date_time_format(time, "%Y-%m-%d %H:%M:%S UTC") : g_strdup("unknown time");
}

char *text_shell_word(const char *text)
{
	static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+./:@,%";

	return *text && !text[strspn(text, plain)] ? g_strdup(text) : g_shell_quote(text);
}
