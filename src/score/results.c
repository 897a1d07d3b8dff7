#include "score/results.h"

#include "score/formats.h"
#include "sys/text.h"

#define KNOWN_FORMATS                                                                              \
	"the JSON of Google Benchmark, hyperfine or lit, nor what `go test -bench` prints"

static const struct {
	const char *list; /* the member by which it is known */
	bool (*read)(const json_t *entries, Scores *scores, GError **error);
} json_formats[] = {
	{"benchmarks", format_read_google_benchmark},
	{"results", format_read_hyperfine},
	{"tests", format_read_lit},
};

/* Google Benchmark and lit write these words, which JSON does not have, for counters. */
static char *without_nan(const char *text)
{
	g_autoptr(GRegex) regex =
		g_regex_new("\"(?:[^\"\\\\]++|\\\\.)*+\"(*SKIP)(*FAIL)|-?(?:NaN|Infinity)",
			    G_REGEX_RAW, 0, NULL);
	char *plain = g_regex_replace_literal(regex, text, -1, 0, "null", 0, NULL);

	return plain ? plain : g_strdup(text);
}

static bool read_json(const char *text, Scores *scores, GError **error)
{
	g_autofree char *plain = without_nan(text);
	json_error_t why;
	g_autoptr(json_t) document = json_loads(plain, JSON_DECODE_INT_AS_REAL, &why);

	if (!document) {
		g_autofree char *cause = text_clean_line(why.text, 0);

		return error_set(error, "line %d: %s", why.line, cause);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(json_formats); i++) {
		const json_t *entries = json_object_get(document, json_formats[i].list);

		if (json_is_array(entries))
			return json_formats[i].read(entries, scores, error) &&
			       (scores->all->len || error_set(error, "it has no entry that ran"));
	}
	return error_set(error, "it is not " KNOWN_FORMATS);
}

bool results_read(const char *bytes, size_t size, Scores *scores, GError **error)
{
	g_autofree char *text = text_decode(bytes, size, error);
	g_autoptr(Scores) own = scores_new();

	if (!text)
		return false;

	char first = text[strspn(text, " \t\r\n")];
	if (!first)
		return error_set(error, "it is empty");
	if (!(first == '{' ? read_json(text, own, error) : format_read_go(text, own, error)))
		return false;
	if (!own->all->len)
		return error_set(error, "it is not " KNOWN_FORMATS);
	scores->is_fixed_in_time |= own->is_fixed_in_time;
	for (unsigned i = 0; i < own->all->len; i++) {
		const Score *score = own->all->pdata[i];

		if (!scores_add(scores, score->name, score_value(score), score->unit, false, error))
			return false;
	}
	return true;
}
