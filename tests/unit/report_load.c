#include "report.h"
#include "report/choose.h"

#include <math.h>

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
