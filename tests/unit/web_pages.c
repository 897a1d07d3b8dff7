/* What pages say of causes and pull requests. */
#include "passes/result.h"
#include "report.h"

#define CULPRIT "/finding/abcd5"

/* Hunt 2 becomes the experiment on the finding. */
static Store *open_experiment(void)
{
	Store *store = open_hunts("confirmed");

	store_exec(store, "UPDATE hunt SET kind = 'experiment' WHERE id = 2");
	store_experiment_add(store, 2, 1, 0);
	return store;
}

/* Gives the words of the badges on the finding's card. */
static char *badges_of(Store *store, Cause cause)
{
	g_autoptr(GRegex) badge = g_regex_new("class=\"state [^>]*>([^<]*)", 0, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	GString *words = g_string_new(NULL);

	cause.finding = 1;
	cause.experiment = 2;
	store_cause_save(store, &cause);

	g_autofree char *page = page_of("/findings");
	for (g_regex_match(badge, page, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *word = g_match_info_fetch(match, 1);

		g_string_append_printf(words, "%s;", word);
	}
	return g_string_free(words, FALSE);
}

TEST(a_card_has_a_badge_for_each_outcome_that_explains_it)
{
	g_autoptr(Store) store = open_experiment();
	const struct {
		Cause cause;
		const char *badges;
	} cases[] = {
		{{.layout.outcome = LAYOUT_SURVIVES, .revert.outcome = REVERT_DOES_NOT_CURE},
		 "confirmed;"},
		{{.layout.outcome = LAYOUT_LUCK}, "layout luck;confirmed;"},
		{{.pass.name = "<ivopts>", .revert.outcome = REVERT_CURES},
		 "pass &lt;ivopts&gt;;revert cures;confirmed;"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *badges = badges_of(store, cases[i].cause);

		assert_string_equal(badges, cases[i].badges);
	}
	store_exec(store, "UPDATE hunt SET state = 'running' WHERE id = 2");
	store_exec(store, "UPDATE finding SET code = 'moved'");

	g_autofree char *pending = badges_of(store, (Cause){0});
	g_autofree char *survived = badges_of(store, (Cause){.layout.outcome = LAYOUT_SURVIVES});
	assert_string_equal(pending, "layout;experimenting;confirmed;");
	assert_string_equal(survived, "experimenting;confirmed;");
}

TEST(a_test_case_is_linked_whatever_its_job_is_called_and_only_while_it_is_there)
{
	g_autoptr(Store) store = open_experiment();
	const PassResult result = {
		PASS_FOUND,        .function = "f",        .pass = "ivopts",
		.stage = "GIMPLE", .before.command = "cc", .test_case.exists = true};
	g_autoptr(json_t) details = record_to_json(RECORD(PassResult), &result);

	json_object_set_new(details, "archive", json_string("reports/c #1/case.tar.gz"));
	store_cause_save(store, &(Cause){1, 2, .pass = {.name = "ivopts", .details = details}});
	scratch_shell("mkdir -p 'state/reports/c #1'; touch 'state/reports/c #1/case.tar.gz'");

	g_autofree char *kept = page_of(CULPRIT);
	assert_contains(kept, "href=\"../file/reports/c%20%231/case.tar.gz\"");
	scratch_shell("rm -r state/reports");

	g_autofree char *gone = page_of(CULPRIT);
	assert_contains(gone, "case.tar.gz (its file has been removed)");
	assert_null(strstr(gone, "../file/"));
}

TEST(a_try_names_its_pull_request_in_a_column_that_a_narrow_window_keeps)
{
	g_autoptr(Store) store = open_hunts("confirmed");

	store_exec(store, "UPDATE hunt SET kind = 'try' WHERE id = 2");
	store_exec(store,
		   "INSERT INTO review (job, project, number, head, label_event, state, hunt)"
		   " VALUES (1, '', 4711, '', 0, 'answered', 2)");

	g_autofree char *page = page_of("/job/suite");
	assert_contains(page, "<td class=\"prose\">Step 6<p class=\"note\">pull request 4711<");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_card_has_a_badge_for_each_outcome_that_explains_it),
		cmocka_unit_test(
			a_test_case_is_linked_whatever_its_job_is_called_and_only_while_it_is_there),
		cmocka_unit_test(
			a_try_names_its_pull_request_in_a_column_that_a_narrow_window_keeps),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
