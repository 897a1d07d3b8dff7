#include "export/lnt.h"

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

static void add_time(json_t *test, double seconds)
{
	if (!isfinite(seconds))
		return;
	if (!json_object_get(test, "execution_time"))
		json_object_set_new(test, "execution_time", json_array());
	json_array_append_new(json_object_get(test, "execution_time"), json_real(seconds));
}

static void add_build(json_t *tests, const json_t *build)
{
	json_t *test = test_of(tests, json_get_text(build, "benchmark"), NULL);

	if (json_get_text(build, "identity")) {
		json_object_set(test, "hash", json_object_get(build, "identity"));
		json_object_set(test, "code_size", json_object_get(build, "code_size"));
	} else {
		json_object_set_new(test, "compile_status", json_integer(LNT_FAIL));
	}
}

static void add_run(json_t *tests, const json_t *run)
{
	json_t *test = test_of(tests, json_get_text(run, "benchmark"), NULL);

	if (g_str_equal(json_get_text(run, "outcome"), "ok"))
		add_time(test, json_get_number(run, "seconds") / json_get_number(run, "repeat"));
	else
		json_object_set_new(test, "execution_status", json_integer(LNT_FAIL));
}

/* A function that is hot in any run gets the times of all, or its mean would be too high. */
static void add_functions(json_t *tests, Store *store, int64_t point, const MeasuredFilter *filter)
{
	g_autoptr(json_t) all = json_object();
	g_autoptr(Query) count = store_counts_at(store, point, filter);

	while (query_next(count)) {
		json_t *test = test_of(all, query_text(count, COUNT_BENCHMARK),
				       query_text(count, COUNT_FUNCTION));

		if (g_str_equal(query_text(count, COUNT_FUNCTION), PROFILE_UNKNOWN))
			continue;
		add_time(test, query_real(count, COUNT_SECONDS));
		if (query_real(count, COUNT_SHARE) >= SMALLEST_SHARE)
			json_object_set(tests, json_get_text(test, "name"), test);
	}
}

static json_t *lnt_time(int64_t unix_seconds)
{
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(unix_seconds);
	g_autofree char *text = g_date_time_format(time, "%Y-%m-%dT%H:%M:%S");

	return json_string(text);
}

static json_t *describe_run(const json_t *point, const char *order, const json_t *rows,
			    const char *time_key)
{
	/* LNT sorts by the numbers in a revision, and a rebased series shares one time. */
	g_autofree char *in_history =
		g_strdup_printf("%lld.%lld", json_get_integer(point, "committed_at"),
				json_get_integer(point, "id"));
	json_int_t start = G_MAXINT64, end = 0;

	for (size_t i = 0; i < json_array_size(rows); i++) {
		start = MIN(start, json_get_integer(json_array_get(rows, i), time_key));
		end = MAX(end, json_get_integer(json_array_get(rows, i), time_key));
	}
	return json_pack(
		"{s:o, s:o, s:o, s:O, s:O, s:O}", "start_time", lnt_time(start), "end_time",
		lnt_time(end), "llvm_project_revision", json_text(order ? order : in_history),
		"commit", json_object_get(point, "sha"), "commit_subject",
		json_object_get(point, "subject"), "components", json_object_get(point, "commits"));
}

static json_t *describe_machine(const json_t *point, const json_t *run)
{
	g_autofree char *name =
		g_strjoin("__", json_get_text(point, "job"), json_get_text(run, "board"), NULL);

	return json_pack("{s:o, s:s*}", "name", json_text(name), "hardware",
			 json_get_text(run, "architecture"));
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
		       const json_t *point, const char *order)
{
	int64_t id = json_get_integer(point, "id");
	g_autoptr(json_t) builds = store_builds_at(store, id, filter);
	g_autoptr(json_t) runs = store_runs_at(store, id, filter);
	g_autoptr(json_t) tests = json_object();

	for (size_t i = 0; i < json_array_size(builds); i++)
		add_build(tests, json_array_get(builds, i));
	for (size_t i = 0; i < json_array_size(runs); i++)
		add_run(tests, json_array_get(runs, i));
	add_functions(tests, store, id, filter);

	g_autoptr(json_t) list = list_tests(tests);
	if (!json_array_size(list))
		return;

	json_t *run = json_array_size(runs) ? describe_run(point, order, runs, "ran_at")
					    : describe_run(point, order, builds, "built_at");
	json_array_append_new(reports,
			      json_pack("{s:s, s:o, s:o, s:O}", "format_version", "2", "machine",
					describe_machine(point, json_array_get(runs, 0)), "run",
					run, "tests", list));
}

json_t *lnt_reports(const Selection *selection, const json_t *point, const char *order,
		    GError **error)
{
	MeasuredFilter filter = selection->filter;
	g_autoptr(json_t) runs =
		store_runs_at(selection->store, json_get_integer(point, "id"), &filter);
	g_autoptr(GHashTable) boards = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(json_t) reports = json_array();

	if (!json_array_size(runs) && !filter.board)
		add_report(reports, selection->store, &filter, point, order);
	for (size_t i = 0; i < json_array_size(runs); i++) {
		filter.board = json_get_text(json_array_get(runs, i), "board");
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

	if (!http_post(&(HttpPost){url, headers, form}, &reply, error))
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
