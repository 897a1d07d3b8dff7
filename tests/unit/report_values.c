#include "export/lnt.h"
#include "export/summary.h"
#include "report.h"
#include "report/verdict.h"
#include "store/verdict.h"

#include <math.h>

#define SCORE "<b>speed</b>"

/* Runs 5 and 6, of two passes each, are the pair behind finding 1: last good and first bad. */
static Store *open_values(const char *metric, const char *score, double before, double after)
{
	Store *store = open_hunts("confirmed");

	run_sql(store,
		"UPDATE hunt_benchmark SET identical = 0, pairs = 3, change = 0, low = -0.01,"
		" high = 0.01, resolution = 0.01, function_resolution = 0.05, too_noisy = 0;"
		"CREATE TEMP VIEW made AS SELECT id, iif(point >= 5, 2, 1) AS times FROM run;"
		"INSERT INTO run_value SELECT id, 'elapsed', '', 0.5 * times, NULL, 0 FROM made"
		" UNION SELECT id, 'memory', '', (8 << 20) * times, NULL, 0 FROM made"
		" UNION SELECT id, 'score', '" SCORE "', 384 / times, 'MB/s', 1 FROM made"
		" UNION SELECT id, 'score', 'latency', 70 * times, 'ns', 0 FROM made;"
		"UPDATE run SET seconds = repeat * iif(point >= 5, 1, 0.5), user_seconds = 0.8, "
		"kernel_seconds = 0.2,"
		" waiting_seconds = iif(point >= 5, 1, 0), page_faults = 600,"
		" context_switches = iif(point >= 5, 4000, 4)");
	store_exec(store,
		   "UPDATE finding SET function = NULL, function_group = '[]', code = 'unknown',"
		   " hidden = 0, change = 1, low = 0.9, high = 1.1, metric = ?, score = ?,"
		   " cost_before = ?, cost_after = ?",
		   sql_text(metric), sql_text(score), sql_real(before), sql_real(after));
	return store;
}

/* On one line, as wrapping would hide a phrase. */
static char *text_of(Store *store)
{
	g_autoptr(Reports) reports = load(store, (ReportQuery){.hunt = 1, .depth = REPORT_FULL});
	g_autofree char *text = reports_to_text(reports, &(RenderOptions){.evidence = true});
	g_autoptr(GRegex) space = g_regex_new("\\s+", 0, 0, NULL);

	return g_regex_replace_literal(space, text, -1, 0, " ", 0, NULL);
}

static size_t occurrences(const char *text, const char *part)
{
	size_t count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

TEST(elapsed_time_is_told_in_seconds_with_where_it_went)
{
	g_autoptr(Store) store = open_values("elapsed", NULL, 0.5, 1);
	g_autofree char *text = text_of(store);

	assert_contains(text, "elapsed time is 100% longer in b after cc");
	assert_contains(text, "+100% [+90%, +110%], from 0.5 s to 1 s.");
	assert_contains(text,
			"Most of the added time is spent waiting. User code went from 0.4 s to 0.4 "
			"s, the kernel from 0.1 s to 0.1 s and waiting from 0 s to 0.5 s; page "
			"faults from 300 to 300 and context switches from 2 to 2000.");
	assert_contains(text, "1 0.5 s 1 s +100% fast");
	assert_contains(text, "Also compared: elapsed time at 10%, 2 scores.");
}

TEST(what_was_compared_is_said_where_the_samples_show_nothing)
{
	g_autoptr(Store) store = open_values("score", SCORE, 384, 192);

	run_sql(store, "UPDATE run SET is_fixed_in_time = 1;"
		       " UPDATE hunt_benchmark SET resolution = NULL");

	g_autofree char *text = text_of(store);
	assert_contains(text,
			"Its samples could not be judged. Compared on 3 pairs of runs: 2 scores.");
}

TEST(time_in_the_kernel_names_its_functions_where_the_board_gave_them)
{
	g_autoptr(Store) store = open_values("elapsed", NULL, 0.5, 1);

	run_sql(store,
		"UPDATE run SET kernel_seconds = 0.2 + waiting_seconds, waiting_seconds = 0");

	g_autofree char *unnamed = text_of(store);
	assert_contains(unnamed, "spent in the kernel. The board gave no samples of the kernel's");

	run_sql(store, "INSERT INTO kernel_count VALUES (5, 'steady', 0.2), (6, 'steady', 0.2), "
		       "(6, 'clear_page', 1)");

	g_autofree char *named = text_of(store);
	assert_contains(named, "There, clear_page grew the most.");
	assert_contains(named, "clear_page 0 s 0.5 s");
	assert_null(strstr(named, "steady"));
}

TEST(time_that_no_part_accounts_for_is_not_put_down_to_one)
{
	g_autoptr(Store) store = open_values("elapsed", NULL, 0.5, 1);

	run_sql(store, "UPDATE run SET waiting_seconds = waiting_seconds / 10");

	g_autofree char *text = text_of(store);
	assert_contains(text, "No one part accounts for most of the change.");
}

TEST(with_work_time_is_per_unit_of_it_and_memory_is_not)
{
	g_autoptr(Store) store = open_values("elapsed", NULL, 0.0005, 0.001);

	run_sql(store, "UPDATE run SET work = 1000 * repeat");

	g_autofree char *time = text_of(store);
	g_autofree char *job = page_of("/job/suite");
	g_autofree char *compared = page_of("/compare?before=abcd4&after=abcd5");
	assert_contains(time, "from 0.5 ms to 1 ms per unit of work.");
	assert_int_equal(occurrences(job, ">per unit of work<"), 1);
	assert_int_equal(occurrences(compared, ">per unit of work<"), 1);
	assert_contains(time, "1 0.5 ms 1 ms +100% fast");
	assert_contains(time, "waiting from 0 s to 0.5 ms");

	run_sql(store, "UPDATE finding SET metric = 'memory', cost_before = 8 << 20, cost_after = "
		       "16 << 20");

	g_autofree char *memory = text_of(store);
	assert_contains(memory, "peak memory is 100% higher in b");
	assert_contains(memory, "from 8 MiB to 16 MiB.");
	assert_contains(memory, "1 8 MiB 16 MiB +100% fast");
}

TEST(the_samples_of_a_pair_are_brought_to_the_same_work)
{
	g_autoptr(Store) store = open_hunts("confirmed");

	run_sql(store, "UPDATE run SET work = iif(id = 6, 100, 400)");

	g_autoptr(Reports) reports = load(store, (ReportQuery){.hunt = 1, .depth = REPORT_FULL});
	const ReportPair *pair = reports->reports->findings[0]->pairs;
	assert_true(pair->before == 50 && pair->after == 240);
}

TEST(a_speed_that_halves_is_said_to_and_is_a_change_of_one)
{
	g_autoptr(Store) store = open_values("score", SCORE, 384, 192);
	g_autoptr(Reports) reports = load(store, (ReportQuery){.hunt = 1, .depth = REPORT_FULL});
	const ReportFinding *finding = reports->reports->findings[0];
	g_autoptr(json_t) entry = report_finding_to_json(reports->reports, finding);
	g_autofree char *text = text_of(store), *csv = export_findings_csv(reports);

	assert_contains(text, "score " SCORE " is 50% lower in b");
	assert_contains(text,
			"From 384 MB/s to 192 MB/s, and higher is better. As a cost that is +100%");
	assert_contains(text, "1 384 MB/s 192 MB/s +100% fast");
	assert_true(fabs(finding->steps[4].change - 1) < 1e-9);
	assert_string_equal(json_get_text(entry, "metric"), SCORE);
	assert_string_equal(json_get_text(entry, "better"), "higher");
	assert_contains(csv, ",\"" SCORE "\",,\"" SCORE "\"\r\n");
}

TEST(each_metric_and_score_of_a_commit_is_a_finding_of_its_own)
{
	static const char *const others[][2] = {{"score", "latency"}, {"elapsed"}, {"time"}};
	g_autoptr(Store) store = open_values("score", SCORE, 384, 192);

	for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
		store_exec(store, "UPDATE finding SET metric = ?, score = ? WHERE id = ?",
			   sql_text(others[i][0]), sql_text(others[i][1]),
			   sql_int(add_finding(store, 4 + (int)i, "confirmed", NULL)));

	g_autoptr(Reports) reports = load(store, (ReportQuery){0});
	assert_int_equal(reports->finding_count, 4);
	for (int64_t id = 1; id <= 4; id++) {
		store_triage(store, id, "invalid", NULL, NULL);
		assert_int_equal(store_int(store, "SELECT sum(triage = 'invalid') FROM finding"),
				 id);
	}
}

TEST(a_value_too_noisy_for_its_threshold_is_named_and_leaves_the_range_unproven)
{
	g_autoptr(Store) store = open_values("elapsed", NULL, 0.5, 1);

	run_sql(store, "UPDATE finding SET status = 'dismissed'");
	store_hunt_summarize(store, 1, 1,
			     &(SearchSummary){.pairs = 9,
					      .too_noisy = true,
					      .runs_needed = 80,
					      .unresolved = &metric_score,
					      .unresolved_score = "latency"});

	g_autofree char *noisy = text_of(store);
	assert_contains(noisy, "UNPROVEN");
	assert_contains(noisy,
			"The score latency of b is too noisy to judge at 10%. About 80 runs");

	store_hunt_summarize(store, 1, 1, &(SearchSummary){.pairs = 9, .is_fixed_in_time = true});

	g_autofree char *fixed = text_of(store);
	assert_contains(fixed, "UNPROVEN");
	assert_contains(fixed, "b seems to run for a fixed time");
}

TEST(a_finding_is_marked_only_on_the_chart_of_its_own_value)
{
	G_GNUC_UNUSED g_autoptr(Store) store = open_values("score", SCORE, 384, 192);
	g_autofree char *all = page_of("/history?job=suite&benchmark=b&board=fast");
	g_autofree char *other = page_of("/history?job=suite&benchmark=b&score=latency");
	g_autofree char *finding = page_of("/finding/abcd5000");

	assert_contains(all, "<b>elapsed time</b> in one pass, on <b>fast</b>");
	assert_contains(all, "16 MiB");
	assert_int_equal(occurrences(all, "<g class=\"mark confirmed\"><line"), 1);
	assert_contains(other, "<b>score latency</b> (lower is better)");
	assert_null(strstr(other, "<g class=\"mark confirmed\"><line"));
	assert_contains(finding, "<b>score &lt;b&gt;speed&lt;/b&gt;</b> (higher is better)");
	assert_contains(finding, "first bad on fast: mean 192 MB/s");
	assert_null(strstr(all, SCORE));
	assert_null(strstr(finding, SCORE));
}

TEST(lnt_gets_each_value_in_a_field_of_the_right_direction)
{
	g_autoptr(Store) store = open_values("elapsed", NULL, 0.5, 1);
	g_autoptr(Arena) arena = arena_new();
	const Selection selection = {store, "/state", {"abcd5"}};
	size_t count;
	const MeasuredPoint *point = selection_points(&selection, arena, true, &count, NULL);
	g_autoptr(json_t) reports = lnt_reports(&selection, point, NULL, NULL);
	const json_t *tests = json_object_get(json_array_get(reports, 0), "tests");
	double memory, seconds, speed, latency;
	const char *name;

	assert_int_equal(json_unpack((json_t *)tests, "[{s:[F],s:[F]},{s:s,s:[F]},{s:[F]}]",
				     "mem_bytes", &memory, "execution_time", &seconds, "name",
				     &name, "score", &speed, "execution_time", &latency),
			 0);
	assert_string_equal(name, "b/score:" SCORE);
	assert_true(memory == 16 << 20 && seconds == 1 && speed == 192 && latency == 140 / 1e9);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(elapsed_time_is_told_in_seconds_with_where_it_went),
		cmocka_unit_test(what_was_compared_is_said_where_the_samples_show_nothing),
		cmocka_unit_test(time_in_the_kernel_names_its_functions_where_the_board_gave_them),
		cmocka_unit_test(time_that_no_part_accounts_for_is_not_put_down_to_one),
		cmocka_unit_test(with_work_time_is_per_unit_of_it_and_memory_is_not),
		cmocka_unit_test(the_samples_of_a_pair_are_brought_to_the_same_work),
		cmocka_unit_test(a_speed_that_halves_is_said_to_and_is_a_change_of_one),
		cmocka_unit_test(each_metric_and_score_of_a_commit_is_a_finding_of_its_own),
		cmocka_unit_test(
			a_value_too_noisy_for_its_threshold_is_named_and_leaves_the_range_unproven),
		cmocka_unit_test(a_finding_is_marked_only_on_the_chart_of_its_own_value),
		cmocka_unit_test(lnt_gets_each_value_in_a_field_of_the_right_direction),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
