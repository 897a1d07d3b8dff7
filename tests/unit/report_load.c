#include "job/job.h"
#include "report/choose.h"
#include "report/render.h"
#include "store/catalog.h"
#include "support/unit.h"

#include <math.h>
#include <sqlite3.h>

/*
 * Point N is commit abcdN000... The range is 1, 2, 3, 6, where 6 merges the branch 4, 5. Point 2
 * does not build, and 3 has the payload of 1. Function f gets 20% slower at 5, and the second board
 * is three times as slow as the first.
 */
static const char hunt_sql[] =
	"INSERT INTO benchmark VALUES (1, 1, 'b');"
	"INSERT INTO board (id, name) VALUES (1, 'fast'), (2, 'slow');"
	"CREATE TEMP VIEW six AS SELECT value AS n, printf('abcd%d%035d', value, 0) AS sha"
	" FROM json_each('[1, 2, 3, 4, 5, 6]');"
	"INSERT INTO revision SELECT sha, 'Step ' || n, 'Test Author', 'a@example.org', n FROM six;"
	"INSERT INTO point SELECT n, 1, json_object('cc', sha), 'cc', sha, n, '' FROM six;"
	"INSERT INTO payload SELECT n, 'p' || n, 100 FROM six;"
	"INSERT INTO hunt (id, job, config, kind, state, good, bad, attached, fresh, settings,"
	" started_at) SELECT n, 1, 1, iif(n = 3, 'reproduce', 'range'), 'done', 1, 6, 0, 0, '{}', 0"
	" FROM six;"
	"INSERT INTO hunt_benchmark (hunt, position, benchmark) SELECT n, 0, 1 FROM six;"
	"INSERT INTO line_point VALUES (1, 0, 0, 1, NULL, 0), (1, 0, 1, 2, 'cc', 0),"
	" (1, 0, 2, 3, 'cc', 0), (1, 0, 3, 6, 'cc', 1), (1, 6, 0, 1, NULL, 0),"
	" (1, 6, 1, 4, 'cc', 0), (1, 6, 2, 5, 'cc', 0);"
	"INSERT INTO build (id, point, benchmark, recipe, outcome, payload, reason, seconds, "
	"built_at)"
	" SELECT n, n, 1, '', iif(n = 2, 'failed', 'ok'), iif(n = 2, NULL, iif(n = 3, 1, n)),"
	" iif(n = 2, 'make failed', NULL), 1, 0 FROM six;"
	"INSERT INTO observation (hunt, build, earlier, reason)"
	" SELECT 1, value, 0, 'why ' || value FROM json_each('[1, 6, 2, 3, 4, 5]');"
	"INSERT INTO function VALUES (1, 1, 'f', 'b'), (2, 1, 'inlined', 'b'), (3, 1, 'other', "
	"'b');"
	"CREATE TEMP VIEW runs (id, point, board, repeat, cost) AS VALUES (1, 1, 1, 1, 100),"
	" (2, 6, 1, 1, 120), (3, 1, 2, 1, 300), (4, 4, 2, 1, 300), (5, 4, 1, 2, 200),"
	" (6, 5, 1, 2, 240);"
	"INSERT INTO run (id, benchmark, point, payload, board, outcome, repeat, event, samples,"
	" weight, unresolved, lost, throttled, ran_at) SELECT id, 1, point, point, board, 'ok',"
	" repeat, 'cycles', cost + 900, cost + 900, 0, 0, 0, 0 FROM runs;"
	"INSERT INTO count SELECT id, 1, cost - 10, NULL FROM runs UNION SELECT id, 2, 10, NULL"
	" FROM runs UNION SELECT id, 3, 900, NULL FROM runs;"
	"INSERT INTO pair (id, hunt, run_a, run_b, b_first, purpose, recipe)"
	" SELECT n, 1, 2 * n - 1, 2 * n, 0, 'locate', '' FROM six WHERE n <= 3;"
	"INSERT INTO observation (hunt, pair, earlier, reason) SELECT 1, id, 0, '' FROM pair;";

static int64_t add_finding(Store *store, int hunt, const char *status, const char *function)
{
	return store_int(
		store,
		"INSERT INTO finding (hunt, benchmark, function, function_group, status, kind,"
		" reason, good_point, bad_point, component, last_good, first_bad, change, low,"
		" high, benchmark_change, benchmark_low, benchmark_high, hidden, code,"
		" cost_before, cost_after) VALUES (?, 1, ?, '[\"inlined\"]', ?, 'slower', '',"
		" 4, 5, 'cc', (SELECT sha FROM point WHERE id = 4),"
		" (SELECT sha FROM point WHERE id = 5), 0.2, 0.15, 0.25, 0.01, 0, 0.03, 1,"
		" 'changed', 100, 120) RETURNING id",
		sql_int(hunt), sql_text(function), sql_text(status));
}

static Store *open_hunts(const char *status)
{
	g_autoptr(GError) error = NULL;
	const char *path = scratch_write(
		"job.json",
		"{\"name\": \"suite\", \"components\": [{\"name\": \"cc\", \"repo\": \".\","
		" \"build\": \"make\", \"commit_url\": \"https://example.org/{commit}\"}],"
		" \"benchmarks\": [{\"name\": \"b\", \"build\": \"cc\", \"run\": \"./b\"}]}");
	g_autoptr(Job) job = job_load(path, NULL, NULL);
	g_autoptr(json_t) snapshot = job_to_json(job);

	scratch_shell("rm -rf state");

	Store *store = store_open(scratch_path("state"), STORE_WRITE, NULL);
	store_config(store, store_job(store, "suite"), snapshot, true);
	if (sqlite3_exec(store_handle(store), hunt_sql, NULL, NULL, NULL) != SQLITE_OK)
		fail_msg("%s", sqlite3_errmsg(store_handle(store)));
	store_exec(store, "INSERT INTO finding_pair VALUES (?, 3)",
		   sql_int(add_finding(store, 1, status, "f")));
	store_check(store, &error);
	assert_no_error(error);
	return store;
}

static Reports *load(Store *store, ReportQuery query)
{
	g_autoptr(GError) error = NULL;
	Reports *reports = reports_load(store, "/state", &query, &error);

	assert_no_error(error);
	return reports;
}

TEST(evidence_follows_history_into_a_merge_and_never_compares_boards)
{
	static const unsigned orders[] = {1, 3, 4, 5, 6, 2};
	static const double changes[] = {0, NAN, 0, 0, 0.2, 0.2};
	g_autoptr(Store) store = open_hunts("confirmed");
	g_autoptr(Reports) reports = load(store, (ReportQuery){.hunt = 1, .depth = REPORT_FULL});
	const ReportFinding *finding = reports->reports->findings[0];
	const ReportStep *steps = finding->steps;

	assert_int_equal(finding->step_count, 6);
	for (size_t i = 0; i < 6; i++) {
		assert_int_equal(steps[i].commit.id[4], '1' + i);
		assert_int_equal(steps[i].order, orders[i]);
		assert_true(isnan(changes[i]) ? isnan(steps[i].change)
					      : fabs(steps[i].change - changes[i]) < 1e-9);
	}
	assert_string_equal(steps[1].failure, "does not build: make failed");
	assert_string_equal(steps[2].same_as, steps[0].commit.id);
	assert_true(steps[3].is_last_good && steps[4].is_first_bad);
}

TEST(the_page_plots_each_commit_that_was_looked_at)
{
	g_autoptr(Store) store = open_hunts("confirmed");
	g_autoptr(Reports) reports = load(store, (ReportQuery){.hunt = 1, .depth = REPORT_FULL});
	g_autofree char *page = reports_to_html(reports, &(RenderOptions){0});

	assert_contains(page, "<title>abcd10000000 Step 1: +0.0%</title><circle cx=\"4.00%\"");
	assert_contains(page, "<title>abcd60000000 Step 6: +20%</title><circle cx=\"96.00%\"");
	assert_contains(page, "<g class=\"step broken\"><title>abcd20000000");
	assert_contains(page, "<a href=\"https://example.org/abcd5000");
}

TEST(pairs_count_the_group_in_samples_a_pass)
{
	g_autoptr(Store) store = open_hunts("confirmed");
	g_autoptr(Reports) reports = load(store, (ReportQuery){.hunt = 1, .depth = REPORT_FULL});
	const ReportFinding *finding = reports->reports->findings[0];

	assert_int_equal(finding->pair_count, 1);
	assert_true(finding->pairs->before == 100 && finding->pairs->after == 120);
	assert_string_equal(finding->pairs->board, "fast");
}

TEST(one_culprit_makes_one_report_with_the_newest_of_each_finding)
{
	g_autoptr(Store) store = open_hunts("inconclusive");

	add_finding(store, 1, "confirmed", "other");
	add_finding(store, 1, "confirmed", NULL);
	add_finding(store, 2, "confirmed", "f");
	add_finding(store, 2, "confirmed", NULL);
	add_finding(store, 3, "dismissed", "f");

	g_autoptr(Reports) reports = load(store, (ReportQuery){0});
	assert_int_equal(reports->count, 1);
	assert_int_equal(reports->reports->finding_count, 3);
	assert_int_equal(reports->reports->hunt_count, 2);
	assert_null(reports->reports->findings[2]->function);
	assert_int_equal(reports->reports->findings[2]->hunt->id, 2);
}

TEST(only_a_confirmed_finding_names_an_author)
{
	static const char *const statuses[] = {"confirmed",    "narrowed",  "gradual",
					       "inconclusive", "dismissed", "improved"};

	for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++) {
		g_autoptr(Store) store = open_hunts(statuses[i]);
		g_autoptr(Reports) reports = load(store, (ReportQuery){.depth = REPORT_FULL});
		g_autofree char *text = report_to_text(reports->reports, &(RenderOptions){0});
		g_autoptr(json_t) document = reports_to_json(reports);
		g_autofree char *json = json_to_text(document);

		assert_int_equal(strstr(text, "Test Author") != NULL, i == 0);
		assert_int_equal(strstr(json, "a@example.org") != NULL, i == 0);
		assert_int_equal(reports_any_real(reports), i < 3);
	}
}

static void assert_refused(Store *store, const char *commit, const char *cause)
{
	g_autoptr(GError) error = NULL;

	assert_null(reports_choose(store, "/state", &(ReportQuery){.commit = commit}, &error));
	assert_contains(error->message, cause);
}

TEST(a_commit_is_found_by_any_unambiguous_start_of_its_id)
{
	g_autoptr(Store) store = open_hunts("narrowed");

	store_exec(store, "INSERT INTO finding_candidate SELECT 1, id, 'cc', sha FROM point"
			  " WHERE id IN (4, 5)");

	g_autoptr(Reports) reports =
		reports_choose(store, "/state", &(ReportQuery){.commit = "ABCD4"}, NULL);
	assert_int_equal(reports->reports->commit.id[4], '5');
	assert_refused(store, "abcd", "give more digits");
	assert_refused(store, "abcd1", "no finding about abcd1");
	assert_refused(store, "abc", "not a commit's id");
	assert_refused(store, "abcd%", "not a commit's id");
}

TEST(the_report_on_a_commit_comes_before_one_that_has_it_as_a_candidate)
{
	g_autoptr(Store) store = open_hunts("confirmed");

	add_finding(store, 2, "gradual", "other");
	store_exec(store, "INSERT INTO finding_candidate SELECT 2, id, 'cc', sha FROM point");
	store_exec(store,
		   "UPDATE finding SET first_bad = (SELECT max(sha) FROM point) WHERE id = 2");

	g_autoptr(Reports) reports = load(store, (ReportQuery){.commit = "abcd5"});
	assert_int_equal(reports->count, 2);
	assert_int_equal(reports->reports->status, SEARCH_CONFIRMED);
}

TEST(markup_and_escape_codes_stay_text)
{
	static const char hostile[] = "<script>\"\033[2J\xe9\r\n";
	g_autoptr(Store) store = open_hunts("confirmed");
	const RenderOptions options = {.evidence = true};

	store_exec(store, "UPDATE revision SET subject = ?1, author_name = ?1", sql_text(hostile));
	store_exec(store, "UPDATE finding SET function = ?1, triage_note = ?1, triage = 'invalid'",
		   sql_text(hostile));
	store_exec(store, "UPDATE board SET name = ? || id", sql_text(hostile));
	store_exec(store, "INSERT INTO report SELECT 1, first_bad, 'r', ?, NULL, NULL FROM finding",
		   sql_text(hostile));

	g_autoptr(Reports) reports = load(store, (ReportQuery){.depth = REPORT_FULL});
	g_autofree char *text = reports_to_text(reports, &options);
	g_autofree char *page = reports_to_html(reports, &options);
	g_autofree char *mail = report_to_mail_html(reports->reports, &options);
	g_autofree char *list = reports_to_list(reports);
	const char *const outputs[] = {text, list, page, mail};

	for (size_t i = 0; i < G_N_ELEMENTS(outputs); i++) {
		assert_true(g_utf8_validate(outputs[i], -1, NULL));
		assert_null(strpbrk(outputs[i], "\033\r"));
		assert_contains(outputs[i], i < 2 ? "<script>" : "&lt;script&gt;");
		assert_true(i < 2 || !strstr(outputs[i], "<script"));
	}
}

TEST(an_unknown_word_in_the_database_is_an_error_that_names_it)
{
	static const char *const columns[][2] = {
		{"finding", "status"}, {"finding", "kind"},   {"finding", "code"},
		{"finding", "triage"}, {"finding", "metric"}, {"hunt", "state"},
		{"run", "outcome"},
	};
	g_autoptr(Store) store = open_hunts("dismissed");

	store_exec(store, "PRAGMA ignore_check_constraints = ON");
	for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
		g_autofree char *damage =
			g_strdup_printf("UPDATE %s SET %s = 'novel'", columns[i][0], columns[i][1]);
		g_autoptr(GError) error = NULL;

		store_begin(store);
		assert_true(store_exec(store, damage) > 0);
		assert_null(reports_load(store, "/state", &(ReportQuery){.depth = REPORT_FULL},
					 &error));
		assert_contains(error->message, "\"novel\" is not a known");
		assert_contains(error->message, columns[i][1]);
		store_rollback(store);
	}
}

TEST(words_and_units_are_those_of_the_findings_own_metric)
{
	g_autoptr(Store) store = open_hunts("confirmed");

	store_exec(store, "UPDATE finding SET metric = 'size', kind = 'bigger'");

	g_autoptr(Reports) reports = load(store, (ReportQuery){0});
	g_autofree char *text = report_to_text(reports->reports, &(RenderOptions){0});
	assert_ptr_equal(reports->hunts[0]->metric, &metric_time);
	assert_contains(text, "f is 20% bigger in b");
	assert_contains(text, "from 100 to 120 bytes");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(evidence_follows_history_into_a_merge_and_never_compares_boards),
		cmocka_unit_test(the_page_plots_each_commit_that_was_looked_at),
		cmocka_unit_test(pairs_count_the_group_in_samples_a_pass),
		cmocka_unit_test(one_culprit_makes_one_report_with_the_newest_of_each_finding),
		cmocka_unit_test(only_a_confirmed_finding_names_an_author),
		cmocka_unit_test(a_commit_is_found_by_any_unambiguous_start_of_its_id),
		cmocka_unit_test(
			the_report_on_a_commit_comes_before_one_that_has_it_as_a_candidate),
		cmocka_unit_test(markup_and_escape_codes_stay_text),
		cmocka_unit_test(an_unknown_word_in_the_database_is_an_error_that_names_it),
		cmocka_unit_test(words_and_units_are_those_of_the_findings_own_metric),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
