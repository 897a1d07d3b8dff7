#include "render/figure.h"

#include "render/html.h"
#include "render/listing.h"

#include <math.h>

static const char *const sides[] = {"before", "after"};

static double hottest_line(const json_t *rows)
{
	const json_t *row;
	double hottest = 0;
	size_t i;

	json_array_foreach (rows, i, row)
		for (size_t side = 0; side < 2; side++)
			hottest = fmax(hottest, json_get_number(json_object_get(row, sides[side]),
								"samples"));
	return hottest;
}

static void add_half(GString *out, const char *class, double samples, double hottest,
		     const char *text)
{
	g_autofree char *count = listing_samples(samples);
	int heat = *count ? (int)fmin(ceil(4 * samples / hottest), 4) : 0;

	html_add(out, "<td class=\"samples heat%d\">%s</td><td class=\"%s\">%s</td>", heat, count,
		 class, text ? text : "");
}

static void add_labels(GString *out, const json_t *row)
{
	const char *before = json_get_text(json_object_get(row, "before"), "label");
	const char *after = json_get_text(json_object_get(row, "after"), "label");

	if (before || after)
		html_add(out,
			 "<tr class=\"aside\"><td colspan=\"2\">%s</td><td colspan=\"2\">%s</td>"
			 "</tr>\n",
			 before ? before : "", after ? after : "");
}

static void add_source(GString *out, const json_t *row, char **last_source)
{
	const json_t *after = json_object_get(row, "after");
	char *source =
		listing_source(json_is_object(after) ? after : json_object_get(row, "before"));

	if (source && g_strcmp0(source, *last_source) != 0)
		html_add(out, "<tr class=\"aside\"><td colspan=\"4\">%s</td></tr>\n", source);
	g_free(*last_source);
	*last_source = source;
}

static void add_instructions(GString *out, const json_t *row, double hottest, ShortNames *texts)
{
	static const char *const differing[] = {"removed", "added"};
	bool same = g_strcmp0(json_get_text(row, "kind"), "same") == 0;

	html_add(out, "<tr>");
	for (size_t side = 0; side < 2; side++) {
		const json_t *line = json_object_get(row, sides[side]);

		add_half(out, same || !json_is_object(line) ? "same" : differing[side],
			 json_get_number(line, "samples"), hottest,
			 short_names_get(texts, json_get_text(line, "text")));
	}
	html_add(out, "</tr>\n");
}

static void add_skipped(GString *out, const json_t *row)
{
	g_autofree char *text =
		g_strdup_printf("... %lld more", (long long)json_get_integer(row, "count"));

	html_add(out, "<tr class=\"aside\">");
	add_half(out, "same", json_get_number(row, "before_samples"), INFINITY, text);
	add_half(out, "same", json_get_number(row, "after_samples"), INFINITY, text);
	html_add(out, "</tr>\n");
}

static void add_heading(GString *out, const char *title, const json_t *side)
{
	const char *address = json_get_text(side, "address");

	html_add(out, "<th colspan=\"2\">%s", title);
	if (address)
		html_add(out, ": %lld bytes at %s", (long long)json_get_integer(side, "size"),
			 address);
	html_add(out, "</th>");
}

void figure_assembly(GString *out, const json_t *annotation)
{
	const json_t *rows = json_object_get(annotation, "rows"), *row;
	double hottest = hottest_line(rows);
	g_autofree char *last_source = NULL;
	g_autofree char *function = name_shorten(json_get_text(annotation, "function"));
	g_autoptr(ShortNames) texts = listing_short_texts(rows);
	size_t i;

	if (!json_array_size(rows))
		return;

	html_add(out, "<p>The instructions of <code>%s</code>:</p>\n", function ? function : "");
	html_add(out, "<figure><div class=\"scroll\"><table class=\"assembly\">\n<tr>");
	add_heading(out, "Last good", json_object_get(annotation, "before"));
	add_heading(out, "First bad", json_object_get(annotation, "after"));
	html_add(out, "</tr>\n");
	json_array_foreach (rows, i, row) {
		if (g_strcmp0(json_get_text(row, "kind"), "skipped") == 0) {
			add_skipped(out, row);
			continue;
		}
		add_labels(out, row);
		add_source(out, row, &last_source);
		add_instructions(out, row, hottest, texts);
	}
	html_add(out, "</table></div>");
	if (hottest > 0)
		html_add(out, "<figcaption>Samples a run on each instruction. A sample often lands "
			      "just after the instruction that stalled.</figcaption>");
	html_add(out, "</figure>\n");
}
