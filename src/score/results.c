/* Each entry of every format is a time, so lower is better. */
#include "score/results.h"

#include "score/printed.h"
#include "sys/json.h"
#include "sys/text.h"

#include <math.h>

enum { SHOWN = 200, FIRST_STATUS_OF_THE_SHELL = 126 };

#define KNOWN_FORMATS                                                                              \
	"the JSON of Google Benchmark, hyperfine or lit, nor what `go test -bench` prints"

static double number_of(const json_t *entry, const char *key)
{
	const json_t *value = json_object_get(entry, key);

	return json_is_number(value) ? json_number_value(value) : NAN;
}

static bool has_text(const json_t *entry, const char *key, const char *text)
{
	return g_strcmp0(json_get_text(entry, key), text) == 0;
}

static bool refuse(const char *name, const char *what, const char *detail, GError **error)
{
	g_autofree char *shown_name = text_clean_line(name ? name : "", SHOWN);
	g_autofree char *shown = text_clean_line(detail ? detail : "", SHOWN);

	return error_set(error, "\"%s\" %s: %s", shown_name, what, shown);
}

static bool add_google_entry(const json_t *entry, const char *name, Scores *scores, GError **error)
{
	static const char *const units[] = {"ns", "us", "ms", "s"};

	if (json_is_true(json_object_get(entry, "error_occurred")))
		return refuse(name, "failed", json_get_text(entry, "error_message"), error);
	if (!json_object_get(entry, "time_unit"))
		return error_set(error, "it is not " KNOWN_FORMATS);
	/* In one unit, so that a commit may change the one that is shown. */
	for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
		if (has_text(entry, "time_unit", units[i]))
			return scores_add(scores, name,
					  number_of(entry, "real_time") * pow(1000, (double)i),
					  "ns", false, error);
	return refuse(name, "has an unknown time_unit", json_get_text(entry, "time_unit"), error);
}

static bool read_google_benchmark(const json_t *entries, Scores *scores, GError **error)
{
	/* Repetitions, else the aggregate that stands for them. Spreads and fits are no times. */
	static const char *const aggregates[] = {NULL, "median", "mean"};
	g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);

	scores->is_fixed_in_time = true;
	for (size_t rank = 0; rank < G_N_ELEMENTS(aggregates); rank++) {
		for (size_t i = 0; i < json_array_size(entries); i++) {
			const json_t *entry = json_array_get(entries, i);
			const char *run_name = json_get_text(entry, "run_name");
			const char *name = run_name ? run_name : json_get_text(entry, "name");

			if (!has_text(entry, "aggregate_name", aggregates[rank]) ||
			    json_is_true(json_object_get(entry, "skipped")) ||
			    (rank > 0 && name && g_hash_table_contains(taken, name)))
				continue;
			if (!add_google_entry(entry, name, scores, error))
				return false;
			g_hash_table_add(taken, (char *)name);
		}
	}
	return true;
}

/* With --ignore-failure, a crash passes for a short run. Some commands always end in 1. */
static bool was_killed(const json_t *entry)
{
	const json_t *codes = json_object_get(entry, "exit_codes");

	for (size_t i = 0; i < json_array_size(codes); i++)
		if (!json_is_number(json_array_get(codes, i)) ||
		    json_number_value(json_array_get(codes, i)) >= FIRST_STATUS_OF_THE_SHELL)
			return true;
	return false;
}

static bool read_hyperfine(const json_t *entries, Scores *scores, GError **error)
{
	for (size_t i = 0; i < json_array_size(entries); i++) {
		const json_t *entry = json_array_get(entries, i);

		if (was_killed(entry))
			return refuse(
				json_get_text(entry, "command"), "failed",
				"its exit_codes show a signal, or a command that did not start",
				error);
		/* The mean is what hyperfine itself shows. */
		if (!scores_add(scores, json_get_text(entry, "command"), number_of(entry, "mean"),
				"s", false, error))
			return false;
	}
	return true;
}

static bool read_lit(const json_t *entries, Scores *scores, GError **error)
{
	static const char *const passed[] = {"PASS", "FLAKYPASS", NULL};
	static const char *const untimed[] = {"UNSUPPORTED", "SKIPPED", "EXCLUDED", "XFAIL", NULL};

	for (size_t i = 0; i < json_array_size(entries); i++) {
		const json_t *entry = json_array_get(entries, i);
		const json_t *metrics = json_object_get(entry, "metrics");
		const char *name = json_get_text(entry, "name"),
			   *code = json_get_text(entry, "code");
		bool is_timed = json_object_get(metrics, "exec_time");
		double value =
			is_timed ? number_of(metrics, "exec_time") : number_of(entry, "elapsed");

		if (code && g_strv_contains(untimed, code))
			continue;
		if (!code || !g_strv_contains(passed, code))
			return refuse(name, "did not pass", code, error);
		/* A part of a test has no "elapsed", and its time is in a unit of its own. */
		if (!scores_add(scores, name, value,
				isnan(number_of(entry, "elapsed")) ? NULL : "s", false, error))
			return false;
	}
	return true;
}

/* "BenchmarkName-8  1000  1234 ns/op  16 B/op": go.dev/design/14313-benchmark-format. */
static bool read_go_line(char *const *line, const char *package, Scores *scores, GError **error)
{
	g_autofree char *own = g_strndup(*line, strcspn(*line, " \t"));
	g_autofree char *name = package ? g_strconcat(package, ".", own, NULL) : g_strdup(own);
	double value = NAN;

	/* What a benchmark prints comes between its name and its numbers. */
	while (!strstr(*line, "ns/op") && line[1] && !g_str_has_prefix(line[1], "Benchmark"))
		line++;

	g_auto(GStrv) words = g_regex_split_simple("\\s+", *line, 0, 0);
	for (size_t i = 1; words[0] && words[i]; i++)
		if (g_str_equal(words[i], "ns/op"))
			value = printed_number(words[i - 1]);
	return scores_add(scores, name, value, "ns", false, error);
}

static bool has_several_packages(char **lines)
{
	const char *first = NULL;

	for (; *lines; lines++) {
		if (!g_str_has_prefix(*lines, "pkg: "))
			continue;
		if (first && !g_str_equal(first, *lines))
			return true;
		first = *lines;
	}
	return false;
}

/* Passes over the lines that are no results, as Go's own tools do. */
static bool read_go(const char *text, Scores *scores, GError **error)
{
	g_auto(GStrv) lines = g_regex_split_simple("\\R", text, 0, 0);
	/* Not a name alone, which -v announces, nor the headings of other tools. */
	g_autoptr(GRegex) result =
		g_regex_new("^Benchmark(?!\\p{Ll})\\S*\\s++(?!\\d+:|Time\\s+CPU)", 0, 0, NULL);
	g_autoptr(GRegex) death = g_regex_new("^(panic: |fatal error: |FAIL(\\t|$))", 0, 0, NULL);
	bool names_packages = has_several_packages(lines);
	const char *package = NULL;

	scores->is_fixed_in_time = true;
	for (char **line = lines; *line; line++) {
		const char *failure = strstr(g_strstrip(*line), "--- FAIL: ");

		if (failure)
			return refuse(failure + strlen("--- FAIL: "), "failed", line[1], error);
		/* Behind `| tee`, nothing else tells that the later entries never ran. */
		if (g_regex_match(death, *line, 0, NULL))
			return refuse("go test", "failed", *line, error);
		if (names_packages && g_str_has_prefix(*line, "pkg: "))
			package = *line + strlen("pkg: ");
		if (g_regex_match(result, *line, 0, NULL) &&
		    !read_go_line(line, package, scores, error))
			return false;
	}
	return true;
}

static const struct {
	const char *list; /* the member by which it is known */
	bool (*read)(const json_t *entries, Scores *scores, GError **error);
} json_formats[] = {
	{"benchmarks", read_google_benchmark},
	{"results", read_hyperfine},
	{"tests", read_lit},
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
	if (!(first == '{' ? read_json(text, own, error) : read_go(text, own, error)))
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
