#include "export/lnt.h"

#include "sys/array.h"
#include "sys/http.h"
#include "sys/text.h"

#include <math.h>

enum { LNT_FAIL = 1, LONGEST_NAME = 256, CHECKSUM_SHOWN = 8, REPLY_SHOWN = 300 };

/* Smaller shares are mostly counting noise, in which LNT would see changes. */
static const double SMALLEST_SHARE = 0.02;

/* LNT's column holds 256 characters; a checksum keeps longer names apart. */
static char *test_name(const char *benchmark, const char *function)
{
	g_autofree char *name = g_strjoin("/", benchmark, function, NULL);

	if (g_utf8_strlen(name, -1) <= LONGEST_NAME)
		return g_steal_pointer(&name);

	g_autofree char *start = text_clean_line(name, LONGEST_NAME - 2 * CHECKSUM_SHOWN);
	g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
	return g_strdup_printf("%s%.*s", start, CHECKSUM_SHOWN, checksum);
}

static json_t *test_of(json_t *tests, const char *benchmark, const char *function)
{
	g_autofree char *name = test_name(benchmark, function);

	if (!json_object_get(tests, name))
		json_object_set_new(tests, name, json_pack("{s:o}", "name", json_text(name)));
	return json_object_get(tests, name);
}

static void add_sample(json_t *test, const char *field, double value)
{
	if (!isfinite(value))
		return;
	if (!json_object_get(test, field))
		json_object_set_new(test, field, json_array());
	json_array_append_new(json_object_get(test, field), json_real(value));
}

/* LNT takes more as better only of `score`, so a score that should be low goes as a time. */
static void add_score(json_t *tests, const char *benchmark, const ValueRow *row)
{
	const Quantity *quantity = &row->quantity;
	g_autofree char *name = g_strconcat("score:", quantity->score, NULL);
	bool is_in_nanoseconds = g_strcmp0(quantity->unit, "ns") == 0;

	add_sample(test_of(tests, benchmark, name),
		   quantity->higher_is_better ? "score" : "execution_time",
		   is_in_nanoseconds ? row->value / 1e9 : row->value);
}

static void add_values(json_t *tests, Store *store, const MeasuredRun *run)
{
	g_autoptr(Arena) arena = arena_new();
	json_t *test = test_of(tests, run->benchmark, NULL);
	const char *field = "execution_time";
	double seconds = run->seconds / (run->work > 0 ? run->work : run->repeat);
	size_t count;
	const ValueRow *values = store_run_values(store, arena, run->id, &count);

	for (const ValueRow *row = values; row < ARRAY_END(values, count); row++) {
		const Metric *metric = metric_find(row->quantity.metric);

		if (metric == &metric_score)
			add_score(tests, run->benchmark, row);
		else if (metric == &metric_memory)
			add_sample(test, "mem_bytes", row->value);
		else if (metric == &metric_build_time)
			field = "compile_time";
	}
	add_sample(test, field, seconds);
}

static void add_build(json_t *tests, const MeasuredBuild *build)
{
	json_t *test = test_of(tests, build->benchmark, NULL);

	if (build->identity) {
		json_object_set_new(test, "hash", json_text(build->identity));
		json_object_set_new(test, "code_size", json_integer(build->code_size));
	} else {
		json_object_set_new(test, "compile_status", json_integer(LNT_FAIL));
	}
}

static void add_run(json_t *tests, Store *store, const MeasuredRun *run)
{
	json_t *test = test_of(tests, run->benchmark, NULL);

	if (run->outcome == SEARCH_RAN)
		add_values(tests, store, run);
	else
		json_object_set_new(test, "execution_status", json_integer(LNT_FAIL));
}

/* A function that is hot in any run gets the times of all, or its mean would be too high. */
static void add_functions(json_t *tests, Store *store, int64_t point, const MeasuredFilter *filter)
{
	g_autoptr(json_t) all = json_object();
	g_autoptr(Query) query = store_counts_at(store, point, filter);

	while (query_next(query)) {
		g_autoptr(Arena) texts = arena_new();
		MeasuredCount count;

		query_record(query, texts, RECORD(MeasuredCount), &count);
		if (!count.function || g_str_equal(count.function, PROFILE_UNKNOWN))
			continue;

		json_t *test = test_of(all, count.benchmark, count.function);
		add_sample(test, "execution_time",
			   count.seconds / (count.work > 0 ? count.work : 1));
		if (count.share >= SMALLEST_SHARE)
			json_object_set(tests, json_get_text(test, "name"), test);
	}
}

static json_t *lnt_time(int64_t unix_seconds)
{
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(unix_seconds);
	g_autofree char *text = g_date_time_format(time, "%Y-%m-%dT%H:%M:%S");

	return json_string(text);
}

/* When its runs were made or, without any, its builds. */
typedef struct {
	int64_t start, end;
} Span;

static Span span_with(Span span, int64_t time)
{
	return (Span){MIN(span.start, time), MAX(span.end, time)};
}

static json_t *describe_run(const MeasuredPoint *point, const char *order, Span span)
{
	/* LNT sorts by the numbers in a revision, and a rebased series shares one time. */
	g_autofree char *in_history = g_strdup_printf("%" G_GINT64_FORMAT ".%" G_GINT64_FORMAT,
						      point->committed_at, point->id);
	g_autofree char *components = json_to_text(point->commits);

	return json_pack("{s:o, s:o, s:o, s:s, s:s, s:s}", "start_time", lnt_time(span.start),
			 "end_time", lnt_time(span.end), "llvm_project_revision",
			 json_text(order ? order : in_history), "commit", point->sha,
			 "commit_subject", point->subject, "components", components);
}

static json_t *describe_machine(const MeasuredPoint *point, const MeasuredRun *run)
{
	g_autofree char *name = g_strjoin("__", point->job, run ? run->board : NULL, NULL);

	return json_pack("{s:o, s:s*}", "name", json_text(name), "hardware",
			 run ? run->architecture : NULL);
}

/* LNT takes a test without a metric for nothing. */
static json_t *list_tests(json_t *tests)
{
	json_t *list = json_array(), *test;
	const char *name;

	json_object_foreach (tests, name, test)
		if (json_object_size(test) > 1)
			json_array_append(list, test);
	return list;
}

static void add_report(json_t *reports, Store *store, const MeasuredFilter *filter,
		       const MeasuredPoint *point, const char *order)
{
	g_autoptr(Arena) arena = arena_new();
	size_t build_count, run_count;
	const MeasuredBuild *builds =
		store_builds_at(store, arena, point->id, filter, &build_count);
	const MeasuredRun *runs = store_runs_at(store, arena, point->id, filter, &run_count);
	g_autoptr(json_t) tests = json_object();
	Span built = {G_MAXINT64}, ran = {G_MAXINT64};

	for (size_t i = 0; i < build_count; i++) {
		add_build(tests, &builds[i]);
		built = span_with(built, builds[i].built_at);
	}
	for (size_t i = 0; i < run_count; i++) {
		add_run(tests, store, &runs[i]);
		ran = span_with(ran, runs[i].ran_at);
	}
	add_functions(tests, store, point->id, filter);

	g_autoptr(json_t) list = list_tests(tests);
	if (json_array_size(list))
		json_array_append_new(
			reports, json_pack("{s:s, s:o, s:o, s:O}", "format_version", "2", "machine",
					   describe_machine(point, run_count ? runs : NULL), "run",
					   describe_run(point, order, run_count ? ran : built),
					   "tests", list));
}

json_t *lnt_reports(const Selection *selection, const MeasuredPoint *point, const char *order,
		    GError **error)
{
	MeasuredFilter filter = selection->filter;
	g_autoptr(Arena) arena = arena_new();
	size_t count;
	const MeasuredRun *runs =
		store_runs_at(selection->store, arena, point->id, &filter, &count);
	g_autoptr(GHashTable) boards = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(json_t) reports = json_array();

	if (!count && !filter.board)
		add_report(reports, selection->store, &filter, point, order);
	for (size_t i = 0; i < count; i++) {
		filter.board = runs[i].board;
		if (g_hash_table_add(boards, (void *)filter.board))
			add_report(reports, selection->store, &filter, point, order);
	}
	return store_check(selection->store, error) ? g_steal_pointer(&reports) : NULL;
}

char *lnt_submit(const char *url, const json_t *report, GError **error)
{
	g_autofree char *text = json_to_text(report);
	g_autofree char *escaped = g_uri_escape_string(text, NULL, FALSE);
	g_autofree char *form = g_strconcat("merge=replace&input_data=", escaped, NULL);
	const char *headers[] = {"Accept: application/json",
				 "Content-Type: application/x-www-form-urlencoded", NULL};
	g_auto(HttpReply) reply = {0};

	if (!http_request(&(HttpRequest){"POST", url, headers, form}, &reply, error))
		return NULL;

	g_autoptr(json_t) answer = json_loads(reply.body->str, 0, NULL);
	if (reply.status == 200 && json_get_flag(answer, "success"))
		return text_clean_line(json_get_text(answer, "result_url")
					       ? json_get_text(answer, "result_url")
					       : "",
				       REPLY_SHOWN);
	if (json_get_text(answer, "error")) {
		g_autofree char *cause =
			text_clean_line(json_get_text(answer, "error"), REPLY_SHOWN);

		error_set(error, "the LNT server refused the report: %s", cause);
	} else {
		error_set(error,
			  "the reply (HTTP status %ld) is not LNT's; its URL is like "
			  "https://HOST/db_default/v4/nts/submitRun",
			  reply.status);
	}
	return NULL;
}
