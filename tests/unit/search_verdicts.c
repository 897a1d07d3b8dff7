#include <math.h>

#include "unit/search.h"

/* Hands the search the classic pair: 644 samples, then 721, with all else equal. */
static void add_unlucky_pair(Case *c)
{
	ObservedCount before[] = {{"f0", 3000}, {"f1", 2000}, {"f2", 1500}, {"f5", 644}};
	ObservedCount after[] = {{"f0", 3000}, {"f1", 2000}, {"f2", 1500}, {"f5", 721}};
	const Commit *commits = c->history.commits;

	farm_start(&c->farm);
	farm_build(&c->farm, 0, 0);
	farm_build(&c->farm, 1, 0);
	search_add_pair(c->farm.search,
			&(ObservedPair){.repeat = 1,
					.a = {0, commits[0].programs[0], SEARCH_RAN, before, 4},
					.b = {1, commits[1].programs[0], SEARCH_RAN, after, 4}});
}

static Case one_commit(uint64_t seed, double codegen_rate)
{
	Case c = case_new(seed, 1);

	c.history.length = 1;
	c.history.codegen_rate = codegen_rate;
	for (int f = 3; f < MAX_FUNCTIONS; f++)
		c.history.start[0].functions[f].cost *= f == SUSPECT;
	return c;
}

TEST(from_644_to_721_samples_across_a_test_only_commit_blames_nobody)
{
	g_auto(Case) c = one_commit(1, 0);

	case_ready(&c, &BOARD_MODELS[0]);
	add_unlucky_pair(&c);
	case_hunt(&c);
	assert_int_equal(c.results->n_findings, 0);
	assert_true(c.results->summaries[0].identical);
	assert_int_equal(c.farm.pairs, 0);
}

TEST(from_644_to_721_samples_across_a_harmless_change_of_code_blames_nobody)
{
	for (uint64_t seed = 0; seed < 200; seed++) {
		g_auto(Case) c = one_commit(seed, 1);

		case_ready(&c, &BOARD_MODELS[0]);
		add_unlucky_pair(&c);
		case_hunt(&c);
		assert_int_equal(case_count(&c, SEARCH_CONFIRMED), 0);
		assert_true(c.farm.pairs > 0);
	}
}

TEST(the_same_12_percent_is_confirmed_when_it_is_real)
{
	unsigned confirmed = 0, covered = 0;

	for (uint64_t seed = 0; seed < 200; seed++) {
		g_auto(Case) c = one_commit(seed, 0);

		case_slow(&c, 1, SUSPECT, 721.0 / 644);
		case_ready(&c, &BOARD_MODELS[0]);
		add_unlucky_pair(&c);
		case_hunt(&c);
		if (!case_count(&c, SEARCH_CONFIRMED))
			continue;

		SearchFinding finding = case_only(&c, SEARCH_CONFIRMED, 1);

		confirmed++;
		assert_string_equal(finding.function, "f5");
		assert_true(finding.change.low > 0);
		assert_true(finding.change.high - finding.change.low <=
			    fmax(0.06, finding.change.change / 2) + 0.005);
		covered += finding.change.low < 0.12 && finding.change.high > 0.12;
	}
	assert_in_range(confirmed, 170, 200);
	assert_true(covered >= 0.92 * confirmed);
}

TEST(a_hidden_regression_is_confirmed_with_its_evidence)
{
	g_auto(Case) c = case_new(1, 3);

	case_slow(&c, CULPRIT, 6, 1.2);
	case_hunt(&c);

	SearchFinding finding = case_only(&c, SEARCH_CONFIRMED, CULPRIT);

	assert_string_equal(finding.function, "f6");
	assert_int_equal(finding.last_good, CULPRIT - 1);
	assert_int_equal(finding.n_candidates, 1);
	assert_int_equal(finding.code, SEARCH_CODE_CHANGED);
	assert_true(finding.hidden);
	assert_in_range(finding.before, 460, 540);
	assert_in_range(finding.after, 560, 640);
	assert_in_range(finding.n_evidence, 7, 30);
	assert_in_range(c.progress.builds, 8, 10);
}

TEST(layout_and_data_can_be_culprits)
{
	g_auto(Case) c = case_new(2, 2);

	case_edit(&c, 10, (Edit){EDIT_LAYOUT, 0, SUSPECT, 1.2});
	case_edit(&c, 50, (Edit){EDIT_DATA, 1, 0, 1.2});
	case_hunt(&c);
	assert_int_equal(case_count(&c, SEARCH_CONFIRMED), 2);
	assert_int_equal(case_finding(&c, SEARCH_CONFIRMED, 10).code, SEARCH_CODE_MOVED);
	assert_int_equal(case_finding(&c, SEARCH_CONFIRMED, 50).code, SEARCH_CODE_IDENTICAL);
	assert_false(case_finding(&c, SEARCH_CONFIRMED, 50).hidden);
}

TEST(a_slowdown_that_no_function_explains_names_none)
{
	g_auto(Case) c = case_new(3, 1);

	case_edit(&c, CULPRIT, (Edit){EDIT_ALL_BUT, 0, NOBODY, 1.04});
	case_hunt(&c);
	assert_null(case_only(&c, SEARCH_CONFIRMED, CULPRIT).function);
}

TEST(each_function_that_one_commit_slows_is_listed)
{
	g_auto(Case) c = case_new(4, 1);

	case_slow(&c, CULPRIT, 2, 1.3);
	case_slow(&c, CULPRIT, SUSPECT, 1.3);
	case_hunt(&c);
	assert_int_equal(c.results->n_findings, 2);
	assert_int_equal(case_count(&c, SEARCH_CONFIRMED), 2);
	assert_in_range(c.progress.builds, 8, 10);
}

TEST(an_improvement_is_recorded_and_slows_no_other_function)
{
	g_auto(Case) c = case_new(5, 1);

	case_slow(&c, CULPRIT, 0, 0.5);
	case_hunt(&c);
	assert_int_equal(case_count(&c, SEARCH_IMPROVED), c.results->n_findings);
	assert_string_equal(case_finding(&c, SEARCH_IMPROVED, COMMITS).function, "f0");
	assert_int_equal(c.progress.builds, 2);
	assert_true(search_recovered(c.farm.search, &(SearchClaim){0, "f0"}, 1.0));
	assert_false(search_recovered(c.farm.search, &(SearchClaim){0, "f0"}, 9.0));
	assert_false(search_recovered(c.farm.search, &(SearchClaim){0, "f1"}, 0.2));
	assert_false(search_recovered(c.farm.search, &(SearchClaim){0, "unheard of"}, 0.2));
}

TEST(inlining_is_dismissed_as_a_group_with_or_without_calls)
{
	for (int hide = 0; hide < 2; hide++) {
		g_auto(Case) c = case_new(6, 1);

		c.history.hide_calls = hide;
		c.history.start[0].functions[7].caller = SUSPECT;
		case_edit(&c, CULPRIT, (Edit){EDIT_INLINE, 0, 7, 1, SUSPECT});
		case_hunt(&c);
		assert_int_equal(c.results->n_findings, 1);

		SearchFinding finding = case_only(&c, SEARCH_DISMISSED, hide ? CULPRIT : COMMITS);

		assert_string_equal(finding.function, "f5");
		assert_int_equal(finding.n_group, 1);
		assert_string_equal(finding.group[0], "f7");
	}
}

TEST(a_slowdown_is_followed_through_a_rename)
{
	g_auto(Case) c = case_new(7, 1);

	case_slow(&c, 20, SUSPECT, 1.25);
	case_edit(&c, 50, (Edit){EDIT_RENAME, 0, SUSPECT, 1, SPARE});
	case_hunt(&c);
	assert_string_equal(case_only(&c, SEARCH_CONFIRMED, 20).function, "f5");
}

TEST(broken_commits_narrow_the_answer)
{
	g_auto(Case) c = case_new(8, 1);

	case_slow(&c, CULPRIT, SUSPECT, 1.25);
	c.history.n_broken = 1;
	c.history.broken_from[0] = CULPRIT - 2;
	c.history.broken_to[0] = CULPRIT + 1;
	case_hunt(&c);

	SearchFinding finding = case_only(&c, SEARCH_NARROWED, CULPRIT + 2);

	assert_int_equal(finding.last_good, CULPRIT - 3);
	assert_int_equal(finding.n_candidates, 5);
	assert_int_equal(case_count(&c, SEARCH_CONFIRMED), 0);
}

TEST(creep_beside_a_culprit_is_gradual)
{
	g_auto(Case) c = case_new(9, 1);

	for (size_t commit = 2; commit < CULPRIT; commit += 2)
		case_slow(&c, commit, 4, 1.012);
	case_slow(&c, CULPRIT, 4, 1.3);
	case_hunt(&c);
	case_only(&c, SEARCH_CONFIRMED, CULPRIT);
	assert_string_equal(case_only(&c, SEARCH_GRADUAL, CULPRIT - 1).function, "f4");
}

TEST(a_culprit_is_not_counted_again_in_another_functions_creep)
{
	g_auto(Case) c = case_new(9, 1);

	for (size_t commit = 2; commit < COMMITS; commit += 3)
		case_slow(&c, commit, 4, 1.012);
	case_slow(&c, 30, SUSPECT, 1.3);
	case_hunt(&c);
	assert_string_equal(case_only(&c, SEARCH_CONFIRMED, 30).function, "f5");
	assert_int_equal(case_count(&c, SEARCH_GRADUAL), 1);
}

TEST(a_merge_is_blamed_only_when_its_branch_is_innocent)
{
	for (int in_branch = 0; in_branch < 2; in_branch++) {
		g_auto(Case) c = case_new(10, 1);
		size_t culprit = in_branch ? COMMITS + 7 : CULPRIT;

		c.history.merge = CULPRIT;
		c.history.fork = 30;
		c.history.branch_length = 12;
		case_slow(&c, culprit, SUSPECT, 1.25);
		case_hunt(&c);
		assert_int_equal(case_only(&c, SEARCH_CONFIRMED, culprit).last_good, culprit - 1);
	}
}

TEST(a_failure_is_named_and_hides_no_earlier_slowdown)
{
	static const SearchKind kinds[] = {[SEARCH_CRASHED] = SEARCH_CRASHES,
					   [SEARCH_WRONG_OUTPUT] = SEARCH_ANSWERS_WRONGLY,
					   [SEARCH_TIMED_OUT] = SEARCH_TIMES_OUT};

	for (int outcome = SEARCH_CRASHED; outcome <= SEARCH_TIMED_OUT; outcome++) {
		g_auto(Case) c = case_new(11, 1);

		case_slow(&c, 9, SUSPECT, 1.25);
		case_edit(&c, CULPRIT, (Edit){EDIT_FAIL, 0, NOBODY, 1, outcome});
		case_hunt(&c);
		assert_int_equal(c.results->n_findings, 2);
		assert_int_equal(case_finding(&c, SEARCH_CONFIRMED, CULPRIT).kind, kinds[outcome]);
		assert_int_equal(case_finding(&c, SEARCH_CONFIRMED, 9).kind, SEARCH_SLOWER);
	}
}

TEST(a_time_out_within_the_range_is_slow_and_not_skipped)
{
	g_auto(Case) c = case_new(12, 1);

	case_edit(&c, 30, (Edit){EDIT_FAIL, 0, NOBODY, 1, SEARCH_TIMED_OUT});
	case_edit(&c, 36, (Edit){EDIT_FAIL, 0, NOBODY, 0});
	case_slow(&c, 30, SUSPECT, 1.3);
	case_hunt(&c);
	assert_int_equal(case_only(&c, SEARCH_CONFIRMED, 30).kind, SEARCH_TIMES_OUT);
}

TEST(code_size_is_judged_without_runs)
{
	g_auto(Case) c = case_new(13, 1);

	case_edit(&c, 12, (Edit){EDIT_GROW, 0, 2, 1.05});
	case_edit(&c, CULPRIT, (Edit){EDIT_GROW, 0, SUSPECT, 1.125});
	case_ready(&c, &BOARD_MODELS[0]);
	c.farm.settings.metric = &metric_size;
	c.farm.n_boards = 0;
	case_hunt(&c);

	SearchFinding finding = case_only(&c, SEARCH_CONFIRMED, CULPRIT);

	assert_int_equal(c.results->n_findings, 1);
	assert_int_equal(finding.kind, SEARCH_BIGGER);
	assert_int_equal(finding.before, 1000);
	assert_int_equal(finding.after, 1125);
	assert_true(fabs(finding.change.low - 0.125) < 1e-9 && finding.hidden);
}

TEST(a_noisy_board_says_what_it_could_have_seen)
{
	for (int variant = 0; variant < 4; variant++) {
		g_auto(Case) c = case_new(14, 1);
		bool noisy = variant & 1;

		case_slow(&c, CULPRIT, SUSPECT, variant & 2 ? 1.5 : 1);

		case_ready(&c, &BOARD_MODELS[noisy ? 2 : 0]);
		case_hunt(&c);
		assert_int_equal(c.results->summaries[0].too_noisy, noisy);
		assert_int_equal(c.results->summaries[0].resolution > 0.031, noisy);
		assert_int_equal(c.results->n_boards, 1);
		assert_int_equal(c.results->boards[0].noise.common > 0.05, noisy);
	}
}

TEST(a_claim_is_tested_afresh)
{
	static const SearchClaim claims[] = {{1, "f5"}, {1, "f2"}, {1, "unheard of"}};
	g_auto(Case) c = case_new(15, 2);

	c.history.length = 1;
	case_edit(&c, 1, (Edit){EDIT_CODE, 1, SUSPECT, 1.2});
	case_edit(&c, 1, (Edit){EDIT_CODE, 0, SUSPECT, 1.2});
	case_ready(&c, &BOARD_MODELS[0]);
	c.farm.settings.claims = claims;
	c.farm.settings.n_claims = G_N_ELEMENTS(claims);
	case_hunt(&c);
	assert_string_equal(case_only(&c, SEARCH_CONFIRMED, 1).function, "f5");
	assert_int_equal(case_count(&c, SEARCH_DISMISSED), 2);
	assert_int_equal(c.results->summaries[0].pairs, 0);
}

TEST(a_claimed_crash_is_reproduced)
{
	g_auto(Case) c = one_commit(16, 0);

	case_edit(&c, 1, (Edit){EDIT_FAIL, 0, NOBODY, 1, SEARCH_CRASHED});
	case_ready(&c, &BOARD_MODELS[0]);
	c.farm.settings.claims = &(SearchClaim){0};
	c.farm.settings.n_claims = 1;
	case_hunt(&c);
	assert_int_equal(c.results->n_findings, 1);
	assert_int_equal(case_only(&c, SEARCH_CONFIRMED, 1).kind, SEARCH_CRASHES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(from_644_to_721_samples_across_a_test_only_commit_blames_nobody),
		cmocka_unit_test(
			from_644_to_721_samples_across_a_harmless_change_of_code_blames_nobody),
		cmocka_unit_test(the_same_12_percent_is_confirmed_when_it_is_real),
		cmocka_unit_test(a_hidden_regression_is_confirmed_with_its_evidence),
		cmocka_unit_test(layout_and_data_can_be_culprits),
		cmocka_unit_test(a_slowdown_that_no_function_explains_names_none),
		cmocka_unit_test(each_function_that_one_commit_slows_is_listed),
		cmocka_unit_test(an_improvement_is_recorded_and_slows_no_other_function),
		cmocka_unit_test(inlining_is_dismissed_as_a_group_with_or_without_calls),
		cmocka_unit_test(a_slowdown_is_followed_through_a_rename),
		cmocka_unit_test(broken_commits_narrow_the_answer),
		cmocka_unit_test(creep_beside_a_culprit_is_gradual),
		cmocka_unit_test(a_culprit_is_not_counted_again_in_another_functions_creep),
		cmocka_unit_test(a_merge_is_blamed_only_when_its_branch_is_innocent),
		cmocka_unit_test(a_failure_is_named_and_hides_no_earlier_slowdown),
		cmocka_unit_test(a_time_out_within_the_range_is_slow_and_not_skipped),
		cmocka_unit_test(code_size_is_judged_without_runs),
		cmocka_unit_test(a_noisy_board_says_what_it_could_have_seen),
		cmocka_unit_test(a_claim_is_tested_afresh),
		cmocka_unit_test(a_claimed_crash_is_reproduced),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
