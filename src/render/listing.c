#include "render/listing.h"

#include "sys/text.h"

char *listing_source(const json_t *line)
{
	const char *file = json_get_text(line, "file"), *source = json_get_text(line, "source");
	const json_t *frame;
	size_t i;

	if (!file)
		return NULL;

	g_autoptr(GString) text = g_string_new(NULL);
	g_string_printf(text, "%s:%lld", file, (long long)json_get_integer(line, "line"));
	if (source)
		g_string_append_printf(text, "  %s", source);
	json_array_foreach (json_object_get(line, "inlined"), i, frame) {
		const char *function = json_get_text(frame, "function");
		const char *caller_file = json_get_text(frame, "file");

		g_string_append_printf(text, "  (in %s, inlined at %s:%lld)",
				       function ? function : "?", caller_file ? caller_file : "?",
				       (long long)json_get_integer(frame, "line"));
	}
	return text_clean_line(text->str, 300);
}

char *listing_samples(double samples)
{
	return samples >= 0.05 ? g_strdup_printf("%.1f", samples) : g_strdup("");
}

static void append_line(GString *out, char mark, double before, double after, const char *text)
{
	g_autofree char *left = listing_samples(before);
	g_autofree char *right = listing_samples(after);
	g_autofree char *clean = text_clean_line(text ? text : "", 0);

	g_string_append_printf(out, "%c %7s %7s    %s\n", mark, left, right, clean);
}

static void append_context(GString *out, const json_t *line, char **last_source)
{
	const char *label = json_get_text(line, "label");
	char *source = listing_source(line);

	if (label) {
		g_autofree char *clean = text_clean_line(label, 0);

		g_string_append_printf(out, "%19s%s:\n", "", clean);
	}
	if (source && g_strcmp0(source, *last_source) != 0)
		g_string_append_printf(out, "%21s; %s\n", "", source);
	g_free(*last_source);
	*last_source = source;
}

static void append_row(GString *out, const json_t *row, char **last_source)
{
	const json_t *before = json_object_get(row, "before");
	const json_t *after = json_object_get(row, "after");
	const char *kind = json_get_text(row, "kind");

	if (g_strcmp0(kind, "skipped") == 0) {
		g_autofree char *text =
			g_strdup_printf("... %lld more", (long long)json_get_integer(row, "count"));

		append_line(out, ' ', json_get_number(row, "before_samples"),
			    json_get_number(row, "after_samples"), text);
		return;
	}
	append_context(out, json_is_object(after) ? after : before, last_source);
	if (g_strcmp0(kind, "same") == 0) {
		append_line(out, ' ', json_get_number(before, "samples"),
			    json_get_number(after, "samples"), json_get_text(after, "text"));
		return;
	}
	if (json_is_object(before))
		append_line(out, '-', json_get_number(before, "samples"), 0,
			    json_get_text(before, "text"));
	if (json_is_object(after))
		append_line(out, '+', 0, json_get_number(after, "samples"),
			    json_get_text(after, "text"));
}

char *listing_to_diff(const json_t *annotation)
{
	bool has_samples = json_get_number(json_object_get(annotation, "before"), "samples") > 0 ||
			   json_get_number(json_object_get(annotation, "after"), "samples") > 0;
	g_autofree char *function = text_clean_line(json_get_text(annotation, "function"), 200);
	GString *out = g_string_new(NULL);
	g_autofree char *last_source = NULL;
	const json_t *row;
	size_t i;

	g_string_printf(out, has_samples ? "@@ before   after    samples a run in %s\n" : "@@ %s\n",
			function);
	json_array_foreach (json_object_get(annotation, "rows"), i, row)
		append_row(out, row, &last_source);
	return g_string_free(out, FALSE);
}
