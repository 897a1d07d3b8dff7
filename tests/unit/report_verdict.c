#include "export/summary.h"
#include "report.h"
#include "report/verdict.h"

enum { AS_TEXT, AS_PAGE, AS_JSON, AS_MARKDOWN, AS_JUNIT, AS_DASHBOARD, RENDERINGS };

/* Hunt 1, with its benchmark judged at its thresholds, and then `change` made to it. */
static Store *open_judged(const char *status, const char *change)
{
	Store *store = open_hunts(status);

	run_sql(store,
		"UPDATE hunt_benchmark SET identical = 0, pairs = 3, change = 0, low = -0.01,"
		" high = 0.01, resolution = 0.0121, function_resolution = 0.05, too_noisy = 0");
	run_sql(store, change);
	return store;
}

/* Wrapping would hide a phrase. */
static char *unwrapped(char *text)
{
	g_autofree char *taken = text;
	g_autoptr(GRegex) space = g_regex_new("\\s+", 0, 0, NULL);

	return g_regex_replace_literal(space, taken, -1, 0, " ", 0, NULL);
}

static char **render_all(Store *store)
{
	g_autoptr(Reports) reports = load(store, (ReportQuery){.hunt = 1, .depth = REPORT_FULL});
	g_autoptr(json_t) document = reports_to_json(reports);
	const RenderOptions options = {.evidence = true};
	char **all = g_new0(char *, RENDERINGS + 1);

	all[AS_TEXT] = unwrapped(reports_to_text(reports, &options));
	all[AS_PAGE] = reports_to_html(reports, &options);
	all[AS_JSON] = json_to_text(document);
	all[AS_MARKDOWN] = export_markdown(reports);
	all[AS_JUNIT] = unwrapped(export_junit(reports));
	all[AS_DASHBOARD] = page_of("/hunt/1");
	return all;
}

static char **render(const char *status, const char *change)
{
	g_autoptr(Store) store = open_judged(status, change);

	return render_all(store);
}

static void assert_nowhere(char **all, const char *text)
{
	for (; *all; all++)
		if (strstr(*all, text))
			fail_msg("\"%s\" is in: %s", text, *all);
}

TEST(a_judged_benchmark_is_clear_and_its_resolution_is_rounded_up)
{
	g_auto(GStrv) all = render("dismissed", "");

	assert_contains(all[AS_TEXT], "CLEAR: No regression was found.");
	assert_contains(all[AS_TEXT], "a slowdown of 1.3% overall, or of 5.0% in any hot function");
	assert_contains(all[AS_JSON], "\"verdict\":\"clear\",\"unjudged\":[]");
	assert_contains(all[AS_MARKDOWN], "no regression found");
	assert_contains(all[AS_JUNIT], "skipped=\"0\"");
	assert_contains(all[AS_DASHBOARD], ">clear</span>");
}

TEST(whatever_was_not_judged_is_unproven_in_every_rendering_with_its_cause)
{
	static const char *const cases[][2] = {
		{"UPDATE finding SET status = 'inconclusive', reason = 'Too few builds.'",
		 "f in b is inconclusive: Too few builds."},
		{"UPDATE hunt_benchmark SET too_noisy = 1", "b is too noisy to judge at 2%"},
		{"UPDATE hunt_benchmark SET too_noisy = 1, runs_needed = 900",
		 "About 900 runs of it would resolve that; set budget.runs."},
		{"UPDATE hunt_benchmark SET pairs = 0", "b was not measured"},
		{"UPDATE hunt_benchmark SET identical = NULL", "b was not compared"},
		{"UPDATE run SET samples = 0, weight = 0", "b gave no samples"},
		{"UPDATE run SET unresolved = samples", "b was judged only as a whole: 100%"},
		{"UPDATE hunt SET settings = json_set(settings, '$.audit_timed_out', json('true'))",
		 "rests on builds that could not be checked"},
		{"INSERT INTO benchmark VALUES (2, 1, 'c'); INSERT INTO left_out VALUES (1, 2, 'it "
		 "does not build')",
		 "c was left out, as it does not build."},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_auto(GStrv) all = render("dismissed", cases[i][0]);

		for (int format = 0; format < RENDERINGS; format++) {
			assert_contains(all[format], cases[i][1]);
			assert_contains(all[format], format == AS_TEXT    ? "UNPROVEN: "
						     : format == AS_JUNIT ? "skipped=\"1\""
									  : "unproven");
		}
		assert_nowhere(all, "No regression was found");
		if (!strstr(cases[i][1], "budget"))
			assert_nowhere(all, "budget");
	}
}

TEST(a_regression_does_not_hide_what_was_not_judged)
{
	g_auto(GStrv) all = render("confirmed", "UPDATE hunt_benchmark SET too_noisy = 1");

	assert_contains(all[AS_JSON],
			"\"verdict\":\"regressed\",\"unjudged\":[{\"benchmark\":\"b\"");
	assert_contains(all[AS_TEXT], "What could not be told");
}

TEST(a_part_of_a_hunt_or_an_unfinished_one_is_never_clear)
{
	g_autoptr(Store) store = open_judged("dismissed", "");
	g_autoptr(Reports) part = load(store, (ReportQuery){.hunt = 1, .only_real = true});
	g_autoptr(json_t) document = reports_to_json(part);

	assert_int_equal(reports_verdict(part), VERDICT_UNPROVEN);
	assert_null(json_object_get(document, "verdict"));
	run_sql(store, "UPDATE hunt SET state = 'cancelled'");

	g_autoptr(Reports) cancelled = load(store, (ReportQuery){.hunt = 1});
	assert_int_equal(reports_verdict(cancelled), VERDICT_UNPROVEN);
}

TEST(a_resolution_that_the_runs_do_not_have_is_not_given)
{
	static const char *const cases[][3] = {
		{"UPDATE run SET samples = 0, weight = 0", "overall", "\"resolution\":null"},
		{"UPDATE hunt_benchmark SET resolution = 22025", "overall", "\"resolution\":null"},
		{"UPDATE hunt_benchmark SET pairs = 0, resolution = 0", "overall",
		 "\"resolution\":null"},
		{"UPDATE hunt_benchmark SET function_resolution = 0", "hot function",
		 "\"function_resolution\":null"},
		{"UPDATE run SET unresolved = samples", "hot function",
		 "\"function_resolution\":null"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_auto(GStrv) all = render("dismissed", cases[i][0]);

		assert_nowhere(all, cases[i][1]);
		assert_contains(all[AS_JSON], cases[i][2]);
	}
}

TEST(a_flaky_benchmark_is_called_so_and_still_judged)
{
	g_auto(GStrv) all = render("dismissed", "UPDATE hunt_benchmark SET failed_runs = 2");
	g_autoptr(Store) store =
		open_judged("confirmed", "UPDATE hunt_benchmark SET failed_runs = 2");
	g_autoptr(Reports) reports = load(store, (ReportQuery){0});
	g_autofree char *mail = report_to_mail_html(reports->reports, &(RenderOptions){0});

	for (int format = 0; format < RENDERINGS; format++)
		assert_contains(all[format], format == AS_JSON ? "\"failed_runs\":2,\"flaky\":true"
							       : "b is flaky: 2 runs failed");
	assert_contains(all[AS_TEXT], "CLEAR");
	assert_contains(mail, "b is flaky: 2 runs failed");
}

#define UNDONE                                                                                     \
	"UPDATE finding SET triage = 'fixed', fixed_by_commit = (SELECT max(sha) FROM point);"

TEST(a_reverted_culprit_is_told_as_that)
{
	g_auto(GStrv) fixed = render("confirmed", UNDONE);
	g_auto(GStrv) all = render("confirmed", UNDONE
				   "UPDATE revision SET reverts = (SELECT first_bad FROM finding)");

	for (int format = 0; format < RENDERINGS; format++) {
		const char *id = "\"fixed_by\":\"abcd600000000000000000000000000000000000\"";

		assert_contains(all[format], format == AS_JSON ? id : "reverted by abcd60000000");
		assert_contains(fixed[format], format == AS_JSON ? id : "fixed by abcd60000000");
	}
	assert_nowhere(fixed, "reverted by");
}

TEST(hidden_is_said_only_where_the_whole_interval_is_under_the_threshold)
{
	g_auto(GStrv) wide = render("confirmed", "");
	g_auto(GStrv) tight = render("confirmed", "UPDATE finding SET benchmark_high = 0.015");

	assert_contains(wide[AS_JSON], "\"hidden\":true");
	assert_contains(wide[AS_TEXT], "which may or may not pass its 2% threshold");
	assert_nowhere(wide, "under its 2%");
	assert_nowhere(wide, "hides it");
	assert_nowhere(wide, "(hidden)");
	assert_nowhere(wide, ">hidden<");
	assert_contains(tight[AS_TEXT], "under its 2% threshold");
	assert_contains(tight[AS_TEXT], "hides it");
	assert_contains(tight[AS_MARKDOWN], "(hidden)");
	assert_contains(tight[AS_DASHBOARD], ">hidden<");
}

TEST(the_pairs_that_sized_a_culprit_are_told_from_those_that_convicted_it)
{
	g_auto(GStrv) unsized = render("confirmed", "");
	g_auto(GStrv) sized = render("confirmed", "UPDATE pair SET purpose = 'size' WHERE id < 3; "
						  "INSERT INTO finding_pair VALUES (1, 1), (1, 2)");

	assert_nowhere(unsized, "95%");
	assert_contains(unsized[AS_TEXT], "tend to overstate it");
	assert_contains(sized[AS_TEXT], "Confirmed on 1 fresh pair of");
	assert_contains(sized[AS_TEXT], "95% interval are from 2 further pairs");
	assert_contains(sized[AS_TEXT], "slow the size");
	assert_contains(sized[AS_JSON], "\"pairs\":3,\"size_pairs\":2");
}

/* In its pair, f has 200 of the 1,100 samples before. */
TEST(a_functions_loss_is_given_as_a_part_of_the_benchmark)
{
	g_auto(GStrv) all = render("confirmed", "");

	assert_contains(all[AS_TEXT], "It was 18% of the benchmark, so it adds 3.6% to that.");
	assert_contains(all[AS_JSON], "\"metric\":\"time\"");
	assert_contains(all[AS_JSON], "\"loss\":0.0363");
}

#define WHOLE(g_after)                                                                             \
	"UPDATE finding SET function = NULL, function_group = '[]'; INSERT INTO dossier VALUES "   \
	"(1,"                                                                                      \
	" '{\"totals\": {\"samples\": [1000, 1100]}, \"functions\": [{\"name\": \"g\","            \
	" \"before\": 10, \"after\": " g_after "}]}', '[]')"

TEST(no_one_function_explains_it_only_where_none_does)
{
	g_auto(GStrv) spread = render("confirmed", WHOLE("40"));
	g_auto(GStrv) one = render("confirmed", WHOLE("100"));
	g_auto(GStrv) unknown = render("confirmed", "UPDATE finding SET function = NULL");

	assert_contains(spread[AS_TEXT],
			"No one function explains it: g has the most of the added samples, 30%.");
	assert_contains(one[AS_TEXT], "Most of the added samples are in g.");
	assert_nowhere(one, "No one function");
	assert_nowhere(unknown, "No one function");
}

TEST(fifty_functions_are_all_listed_and_the_largest_loss_first)
{
	g_autoptr(Store) store = open_judged("dismissed", "");

	for (int i = 0; i < 50; i++) {
		g_autofree char *name = g_strdup_printf("slow%02d", i * 7 % 50);

		store_exec(store, "UPDATE finding SET cost_after = ?, code = ? WHERE id = ?",
			   sql_int(200 - i * 7 % 50), sql_text(i % 2 ? "changed" : "moved"),
			   sql_int(add_finding(store, 1, "confirmed", name)));
	}

	g_auto(GStrv) all = render_all(store);
	g_autoptr(Reports) reports = load(store, (ReportQuery){.only_real = true});
	g_autofree char *mail = report_to_mail_html(reports->reports, &(RenderOptions){0});
	const char *const texts[] = {all[AS_TEXT],     all[AS_PAGE],  all[AS_JSON],
				     all[AS_MARKDOWN], all[AS_JUNIT], mail};
	for (size_t t = 0; t < G_N_ELEMENTS(texts); t++) {
		const char *rest = texts[t];

		for (int i = 0; i < 50; i++) {
			g_autofree char *name = g_strdup_printf("slow%02d", i);

			assert_contains(rest, name);
			rest = strstr(rest, name);
			assert_int_equal(strcmp(reports->reports->findings[i]->function, name), 0);
		}
	}
}

TEST(markdown_of_several_jobs_says_which_job_a_row_is_of)
{
	g_autoptr(Store) store = open_judged("confirmed", "");
	const int64_t more[] = {2, 0};
	g_autoptr(Reports) one = load(store, (ReportQuery){.hunt = 1});
	g_autoptr(Reports) both = load(store, (ReportQuery){.hunt = 1, .more_hunts = more});
	g_autofree char *alone = export_markdown(one);
	g_autofree char *together = export_markdown(both);

	assert_contains(alone, "| `b` | `f` |");
	assert_contains(together, "| `suite`: `b` | `f` |");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_judged_benchmark_is_clear_and_its_resolution_is_rounded_up),
		cmocka_unit_test(
			whatever_was_not_judged_is_unproven_in_every_rendering_with_its_cause),
		cmocka_unit_test(a_regression_does_not_hide_what_was_not_judged),
		cmocka_unit_test(a_part_of_a_hunt_or_an_unfinished_one_is_never_clear),
		cmocka_unit_test(a_resolution_that_the_runs_do_not_have_is_not_given),
		cmocka_unit_test(a_flaky_benchmark_is_called_so_and_still_judged),
		cmocka_unit_test(a_reverted_culprit_is_told_as_that),
		cmocka_unit_test(
			hidden_is_said_only_where_the_whole_interval_is_under_the_threshold),
		cmocka_unit_test(
			the_pairs_that_sized_a_culprit_are_told_from_those_that_convicted_it),
		cmocka_unit_test(a_functions_loss_is_given_as_a_part_of_the_benchmark),
		cmocka_unit_test(no_one_function_explains_it_only_where_none_does),
		cmocka_unit_test(fifty_functions_are_all_listed_and_the_largest_loss_first),
		cmocka_unit_test(markdown_of_several_jobs_says_which_job_a_row_is_of),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
