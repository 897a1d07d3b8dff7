#include "score/printed.h"

#include "sys/text.h"

#include <math.h>

enum { SHOWN = 60 };

double printed_number(const char *text)
{
	if (!g_regex_match_simple("^\\s*[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?\\s*$", text,
				  G_REGEX_RAW, 0))
		return NAN;
	return g_ascii_strtod(text, NULL);
}

/* "([0-9.]+) MB/s" also finds the end of "1,234 MB/s" and of "1.2e+03 MB/s". */
static bool is_part_of_a_number(const GString *output, const int match[2], const int group[2])
{
	int context = MIN(group[0], 3);
	g_autofree char *before = g_strndup(output->str + group[0] - context, context);
	g_autofree char *after = g_strndup(output->str + group[1], 3);

	return (match[0] == group[0] &&
		g_regex_match_simple("\\d([,.']|[eE][-+]?)\\z", before, G_REGEX_RAW, 0)) ||
	       (match[1] == group[1] &&
		g_regex_match_simple("^([,.']|[eE][-+]?)\\d", after, G_REGEX_RAW, 0));
}

#define TIME_UNIT "((?:[pnum]|\u00b5|\u03bc|nano|micro|milli)?s(?:ec(?:ond)?)?|min(?:ute)?)s?\\b"

/* Each part is optional, so it always matches. Other words may be secret, and are not kept. */
static void read_unit(const char *number, const char *rest, Printed *found)
{
	g_autoptr(GRegex) regex =
		g_regex_new("^[ \t]*(?:([kKMGT]i?)(?:\\b|[Bb]|Hz|ops|FLOP|(?=\\w*/)))?"
			    "(?:" TIME_UNIT ")?(?:\\w*/" TIME_UNIT ")?",
			    G_REGEX_RAW, 0, NULL);
	g_autofree char *after = g_strndup(rest, SHOWN);
	g_autoptr(GMatchInfo) info = NULL;

	g_regex_match(regex, after, 0, &info);

	g_autofree char *scale = g_match_info_expand_references(info, "\\1 \\2/\\3", NULL);
	g_autofree char *unit = g_match_info_fetch(info, 0);
	g_strlcpy(found->scale, scale, sizeof found->scale);
	g_snprintf(found->text, sizeof found->text, "%s%s", number, g_strchomp(unit));
}

bool printed_find(const char *pattern, const GString *output, Printed *found, GError **error)
{
	g_autoptr(GError) why = NULL;
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, &why);
	g_autoptr(GMatchInfo) info = NULL;
	int match[2] = {-1, -1}, group[2] = {-1, -1};

	if (regex)
		g_regex_match_full(regex, output->str, (gssize)output->len, 0, 0, &info, &why);
	for (; !why && g_match_info_matches(info); g_match_info_next(info, &why)) {
		int start, end;

		if (!g_match_info_fetch_pos(info, 1, &start, &end) || start < 0 || start == end)
			continue;
		g_match_info_fetch_pos(info, 0, &match[0], &match[1]);
		group[0] = start;
		group[1] = end;
	}
	if (why)
		return error_set(error, "%s", why->message);
	if (group[0] < 0)
		return true;

	g_autofree char *text = g_strndup(output->str + group[0], group[1] - group[0]);
	g_autofree char *shown = text_clean_line(text, SHOWN);
	double value = printed_number(text);
	if (is_part_of_a_number(output, match, group))
		return error_set(
			error, "its pattern finds \"%s\", which is only a part of a number", shown);
	if (!isfinite(value))
		return error_set(error, "\"%s\" is not a number such as 1234.5", shown);
	if (value <= 0)
		return error_set(error, "it is %s, and only a number above zero can be compared",
				 shown);
	found->number = value;
	read_unit(shown, output->str + group[1], found);
	return true;
}
