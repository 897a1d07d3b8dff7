/* What a search could take on trust, and what it says when that is false. */
#include "compare/stem.h"
#include "unit/search.h"

TEST(any_share_of_the_functions_may_slow_down_while_others_speed_up)
{
	for (int slower = 1; slower <= 8; slower++) {
		g_auto(Case) c = case_new(slower, 1);

		for (int f = 0; f < 8; f++)
			case_slow(&c, CULPRIT, f, f < slower ? 1.25 : f % 2 ? 0.7 : 1);
		case_hunt(&c);
		assert_int_equal(case_count(&c, SEARCH_CONFIRMED), slower);
		assert_non_null(case_finding(&c, SEARCH_CONFIRMED, CULPRIT).function);
	}
}

TEST(two_of_three_functions_are_not_taken_for_the_boards_speed)
{
	for (size_t model = 0; model < N_BOARD_MODELS; model++) {
		g_auto(Case) c = case_new(model, 1);

		for (int f = 0; f < MAX_FUNCTIONS; f++)
			c.history.start[0].functions[f].cost = f == 0 ? 30000 : f < 3 ? 1000 : 0;
		case_slow(&c, CULPRIT, 1, 1.25);
		case_slow(&c, CULPRIT, 2, 1.25);
		case_ready(&c, &BOARD_MODELS[model]);
		case_hunt(&c);
		assert_int_equal(case_count(&c, SEARCH_CONFIRMED), 2);
	}
}

TEST(a_function_keeps_its_identity_through_a_new_namespace_and_new_numbers)
{
	for (int variant = 0; variant < 3; variant++) {
		g_auto(Case) c = case_new(variant, 1);

		c.history.hide_symbols = variant == 1;
		c.history.start[0].lambdas = variant == 2;
		c.history.start[0].version = 9;
		c.history.churn = 0;
		case_edit(
			&c, 50,
			(Edit){variant == 2 ? EDIT_SWAP : EDIT_NAMESPACE, 0, 0, .other = SUSPECT});
		case_slow(&c, 20, 0, 1.25);
		case_hunt(&c);
		assert_string_equal(case_only(&c, SEARCH_CONFIRMED, 20).function,
				    variant == 2 ? "main::{lambda()#0}::operator()"
						 : "lib::v9::f0");
		assert_int_equal(case_count(&c, SEARCH_GRADUAL), 0);
	}
}

TEST(a_commit_that_renames_and_slows_is_told_with_both_names)
{
	g_auto(Case) c = case_new(1, 1);

	c.history.start[0].version = 9;
	case_edit(&c, CULPRIT, (Edit){EDIT_NAMESPACE});
	case_slow(&c, CULPRIT, SUSPECT, 1.25);
	case_hunt(&c);

	SearchFinding finding = case_only(&c, SEARCH_CONFIRMED, CULPRIT);

	assert_string_equal(finding.function, "lib::v10::f5");
	assert_int_equal(finding.n_group, 1);
	assert_string_equal(finding.group[0], "lib::v9::f5");
}

TEST(names_lose_their_versions_and_ordinals_and_nothing_else)
{
	static const char *const cases[][3] = {
		{"fmt::v10::detail::write<fmt::v10::appender>(int)",
		 "fmt::v::detail::write<fmt::v::appender>(int)", "write"},
		{"icu_72::Locale::init", "icu_::Locale::init", "init"},
		{"f()::{lambda(int)#12}::operator()", "f()::{lambda(int)#}::operator()",
		 "operator"},
		{"main::$_3::run", "main::$_::run", "run"},
		{"Sha256::update", "Sha256::update", "update"},
		{"Ipv6::parse_v4", "Ipv6::parse_v4", "parse_v4"},
		{"x/p/v2.Run.func12", "x/p.Run.func", "x/p.Run.func"},
		{"x/v1beta1.func2D", "x/v1beta1.func2D", "x/v1beta1.func2D"},
		{"run._omp_fn.3", "run._omp_fn.", "run._omp_fn."},
		{"A.lambda$run$0", "A.lambda$run$", "A.lambda$run$"},
		{"parse (a.py:12)", "parse (a.py:)", "parse "},
		{"helper [a.c#2]", "helper", "helper"},
		{"Map::operator[](int)", "Map::operator[](int)", "operator"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *stem = name_stem(cases[i][0]);
		g_autofree char *leaf = name_leaf(stem);

		assert_string_equal(stem, cases[i][1]);
		assert_string_equal(leaf, cases[i][2]);
	}
}

TEST(folding_two_functions_into_one_blames_nobody)
{
	g_auto(Case) c = case_new(2, 1);

	c.history.churn = 0;
	case_edit(&c, CULPRIT, (Edit){EDIT_FOLD, 0, 6, .other = SUSPECT});
	case_hunt(&c);
	assert_int_equal(c.results->n_findings, 1);
	assert_string_equal(case_only(&c, SEARCH_DISMISSED, COMMITS).group[0], "f6");
}

TEST(a_culprit_that_was_undone_is_told_as_that_and_the_one_that_stays_is_found)
{
	for (int logged = 0; logged < 2; logged++) {
		g_auto(Case) c = case_new(3, 1);

		case_slow(&c, 20, SUSPECT, 1.6);
		case_edit(&c, 40,
			  (Edit){EDIT_CODE, 0, SUSPECT, 1 / 1.6, .reverts = logged ? 20 : 0});
		case_slow(&c, 44, SUSPECT, logged ? 1.6 : 1.25);
		case_hunt(&c);
		assert_int_equal(case_finding(&c, SEARCH_CONFIRMED, 20).undone_by, 40);
		assert_int_equal(case_finding(&c, SEARCH_CONFIRMED, 44).undone_by, 0);
	}
}

TEST(a_revert_in_name_only_undoes_nothing)
{
	g_auto(Case) c = case_new(4, 1);

	case_slow(&c, 20, SUSPECT, 1.3);
	case_edit(&c, 40, (Edit){EDIT_CODE, 0, SUSPECT, 1, .reverts = 20});
	case_hunt(&c);
	assert_int_equal(case_only(&c, SEARCH_CONFIRMED, 20).undone_by, 0);
}

TEST(a_crash_does_not_hide_the_wrong_output_before_it)
{
	g_auto(Case) c = case_new(5, 1);

	case_edit(&c, 20, (Edit){EDIT_FAIL, 0, NOBODY, 1, SEARCH_WRONG_OUTPUT});
	case_edit(&c, 50, (Edit){EDIT_FAIL, 0, NOBODY, 1, SEARCH_CRASHED});
	case_hunt(&c);
	assert_int_equal(c.results->n_findings, 2);
	assert_int_equal(case_finding(&c, SEARCH_CONFIRMED, 20).kind, SEARCH_ANSWERS_WRONGLY);
	assert_int_equal(case_finding(&c, SEARCH_CONFIRMED, 50).kind, SEARCH_CRASHES);
}

TEST(a_crash_that_was_mended_does_not_stand_for_the_wrong_output_after_it)
{
	g_auto(Case) c = case_new(5, 1);

	case_edit(&c, 20, (Edit){EDIT_FAIL, 0, NOBODY, 1, SEARCH_CRASHED});
	case_edit(&c, 40, (Edit){EDIT_FAIL, 0, NOBODY, 0});
	case_edit(&c, 50, (Edit){EDIT_FAIL, 0, NOBODY, 1, SEARCH_WRONG_OUTPUT});
	case_hunt(&c);
	assert_int_equal(case_finding(&c, SEARCH_CONFIRMED, 20).kind, SEARCH_CRASHES);
	assert_int_equal(case_finding(&c, SEARCH_CONFIRMED, 50).kind, SEARCH_ANSWERS_WRONGLY);
}

static Case with_merge(uint64_t seed)
{
	Case c = case_new(seed, 1);

	c.history.merge = 40;
	c.history.fork = 30;
	c.history.branch_length = 12;
	case_slow(&c, COMMITS + 12, SUSPECT, 1.3);
	return c;
}

TEST(a_merge_whose_branch_cannot_be_searched_is_told_but_not_blamed)
{
	for (int broken = 0; broken < 2; broken++) {
		g_auto(Case) c = with_merge(1);

		case_ready(&c, &BOARD_MODELS[0]);
		c.history.commits[COMMITS + 12].broken = broken;
		c.farm.settings.max_builds = broken ? 0 : 8;
		case_hunt(&c);
		assert_int_equal(case_count(&c, SEARCH_CONFIRMED), 0);
		assert_int_equal(case_count(&c, broken ? SEARCH_NARROWED : SEARCH_INCONCLUSIVE), 1);
	}
}

TEST(each_culprit_of_one_merge_is_named_for_its_own_part)
{
	for (int in_branch = 0; in_branch < 2; in_branch++) {
		g_auto(Case) c = with_merge(2);

		case_edit(&c, in_branch ? COMMITS + 3 : 40,
			  in_branch ? (Edit){EDIT_ALL_BUT, 0, NOBODY, 1.05}
				    : (Edit){EDIT_CODE, 0, 2, 1.3});
		case_ready(&c, &BOARD_MODELS[3]);
		case_hunt(&c);
		assert_int_equal(case_count(&c, SEARCH_CONFIRMED), 2);
		assert_string_equal(case_finding(&c, SEARCH_CONFIRMED, COMMITS + 12).function,
				    "f5");
		case_finding(&c, SEARCH_CONFIRMED, in_branch ? COMMITS + 3 : 40);
	}
}

TEST(a_crash_that_was_reverted_is_passed_over_for_the_one_that_stays)
{
	g_auto(Case) c = case_new(6, 1);

	case_edit(&c, 20, (Edit){EDIT_FAIL, 0, NOBODY, 1, SEARCH_CRASHED});
	case_edit(&c, 40, (Edit){EDIT_FAIL, 0, NOBODY, 0, .reverts = 20});
	case_edit(&c, 44, (Edit){EDIT_FAIL, 0, NOBODY, 1, SEARCH_CRASHED});
	case_hunt(&c);
	case_only(&c, SEARCH_CONFIRMED, 44);
}

TEST(a_short_benchmark_that_crashes_now_and_then_is_flaky_and_still_judged)
{
	unsigned flaky = 0;

	for (uint64_t seed = 0; seed < 40; seed++) {
		g_auto(Case) c = case_new(seed, 1);

		c.history.start[0].failure = SEARCH_CRASHED;
		c.history.start[0].failure_rate = 0.1;
		case_slow(&c, CULPRIT, 0, 1.5);
		case_ready(&c, &BOARD_MODELS[0]);
		c.farm.boards[0].speed = 0.05;
		case_hunt(&c);
		assert_int_equal(case_only(&c, SEARCH_CONFIRMED, CULPRIT).kind, SEARCH_SLOWER);
		flaky += c.results->summaries[0].failed_runs > 0;
	}
	assert_int_equal(flaky, 40);
}

TEST(of_fifty_regressions_none_goes_unmentioned)
{
	for (int tight = 0; tight < 2; tight++) {
		g_auto(Case) c = case_new(7, 1);

		c.history.length = 200;
		for (size_t i = 0; i < 50; i++)
			case_slow(&c, 4 * i + 2, i % 5, 1.25);
		case_ready(&c, &BOARD_MODELS[3]);
		c.farm.settings.max_runs = tight ? 100 : 0;
		case_hunt(&c);
		assert_true(tight || case_count(&c, SEARCH_CONFIRMED) == 50);
		for (int64_t commit = 2; commit < 200; commit += 4) {
			bool mentioned = false;

			for (size_t i = 0; i < c.results->n_findings; i++)
				mentioned |= c.results->findings[i].n_candidates &&
					     c.results->findings[i].last_good < commit &&
					     commit <= c.results->findings[i].first_bad;
			assert_true(mentioned);
		}
	}
}

TEST(an_exact_board_needs_few_runs_and_gives_a_tight_interval)
{
	g_auto(Case) c = case_new(8, 1);

	c.history.length = 13;
	c.history.start[0].functions[SUSPECT].cost = 152;
	c.history.start[0].functions[0].cost = 0;
	case_slow(&c, 4, SUSPECT, 1.07);
	case_slow(&c, 9, SUSPECT, 1.07);
	case_ready(&c, &BOARD_MODELS[3]);
	case_hunt(&c);

	SearchChange change = case_only(&c, SEARCH_GRADUAL, 13).change;

	assert_in_range(c.progress.runs, 1, 39);
	assert_true(0.125 < change.low && change.low < 0.1449 && 0.1449 < change.high &&
		    change.high < 0.165);
}

TEST(a_board_is_exact_although_its_counts_vary_with_the_period)
{
	static const BoardModel model = {"aliased", .exact = true, .aliasing = 0.05};
	unsigned covered = 0;

	for (uint64_t seed = 0; seed < 40; seed++) {
		g_auto(Case) c = case_new(seed, 1);

		c.history.length = 1;
		c.history.start[0].functions[SUSPECT].cost = 250;
		c.history.start[0].functions[0].cost = 0;
		case_slow(&c, 1, SUSPECT, 1.15);
		case_ready(&c, &model);
		case_hunt(&c);

		SearchChange change = case_only(&c, SEARCH_CONFIRMED, 1).change;

		assert_in_range(c.progress.runs, 1, 49);
		covered += change.low < 0.15 && 0.15 < change.high;
	}
	assert_true(covered >= 38);
}

TEST(a_budget_that_the_job_sets_is_spent_before_more_is_asked_for)
{
	for (unsigned budget = 0; budget <= 4000; budget = 19 * budget + 200) {
		g_auto(Case) c = case_new(9, 1);

		case_ready(&c, &BOARD_MODELS[2]);
		c.farm.settings.max_runs = budget;
		case_hunt(&c);

		SearchSummary summary = c.results->summaries[0];

		assert_int_equal(summary.too_noisy, budget < 4000);
		assert_int_equal(summary.too_noisy, summary.resolution > 0.0301);
		assert_int_equal(summary.too_noisy, summary.runs_needed > c.progress.runs);
		assert_true(budget != 200 || c.progress.runs == 200);
	}
}

enum { MANY = 2000 };

static void answer_for_many(Search *search, const SearchStep *step, char (*names)[8],
			    Random *random)
{
	static ObservedCount counts[2][MANY];

	if (step->action == SEARCH_BUILD) {
		search_add_build(search, &(ObservedBuild){step->point, .payload = step->point});
		return;
	}
	for (int side = 0; side < 2; side++) {
		for (int f = 0; f < MANY; f++) {
			double factor = (side ? step->b : step->a) < 3 ? 1 : f % 4 ? 1.4 : 0.6;

			counts[side][f] =
				(ObservedCount){names[f], random_count(random, 5000 * factor)};
		}
	}
	search_add_pair(search,
			&(ObservedPair){.purpose = step->purpose,
					.repeat = 1,
					.a = {step->a, step->a, SEARCH_RAN, counts[0], MANY},
					.b = {step->b, step->b, SEARCH_RAN, counts[1], MANY}});
}

TEST(thousands_of_functions_may_change_at_once)
{
	static char names[MANY][8];
	SearchSettings settings = {.thresholds = {0.0001, 0.1, 0.02}, .benchmarks = 1};
	Search *search = search_new(&settings, (SearchPoint[]){{1}, {2}, {3}, {4}}, 4);
	Random random = {10};
	SearchStep step;
	size_t listed = 0;

	for (int f = 0; f < MANY; f++)
		g_snprintf(names[f], sizeof names[f], "f%d", f);
	while (search_plan(search, &(SearchCapacity){1, 1}, &step, 1))
		answer_for_many(search, &step, names, &random);

	SearchResults *results = search_results(search);

	for (size_t i = 0; i < results->n_findings; i++)
		listed += results->findings[i].status == SEARCH_CONFIRMED &&
			  results->findings[i].first_bad == 3;
	assert_int_equal(listed, MANY / 4 * 3);
	search_results_free(results);
	search_free(search);
}

/* Unlucky pairs of the ends open a lead, which then finds the slowdown in the middle. */
TEST(a_series_that_mends_its_own_slowdown_is_no_regression)
{
	g_auto(Case) c = case_new(5, 1);

	c.history.length = 4;
	case_slow(&c, 2, SUSPECT, 1.6);
	case_slow(&c, 3, SUSPECT, 1 / 1.6);
	case_ready(&c, &BOARD_MODELS[0]);
	c.farm.settings.weighs_ends = true;
	farm_start(&c.farm);
	for (int64_t point = 0; point <= 4; point++)
		farm_build(&c.farm, point, 0);

	size_t good = c.history.commits[0].programs[0], bad = c.history.commits[4].programs[0];
	double *cost = &c.history.programs[bad].functions[SUSPECT].cost;

	*cost *= 1.15;
	for (int i = 0; i < 3; i++)
		farm_measure(
			&c.farm,
			&(SearchStep){.b = 4, .payload_a = good, .payload_b = bad, .repeat = 1}, 0,
			false);
	*cost /= 1.15;
	case_hunt(&c);
	assert_int_equal(case_count(&c, SEARCH_CONFIRMED), 0);
	assert_string_equal(case_finding(&c, SEARCH_DISMISSED, 2).reason,
			    "A later commit undoes it.");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_share_of_the_functions_may_slow_down_while_others_speed_up),
		cmocka_unit_test(two_of_three_functions_are_not_taken_for_the_boards_speed),
		cmocka_unit_test(
			a_function_keeps_its_identity_through_a_new_namespace_and_new_numbers),
		cmocka_unit_test(a_commit_that_renames_and_slows_is_told_with_both_names),
		cmocka_unit_test(names_lose_their_versions_and_ordinals_and_nothing_else),
		cmocka_unit_test(folding_two_functions_into_one_blames_nobody),
		cmocka_unit_test(
			a_culprit_that_was_undone_is_told_as_that_and_the_one_that_stays_is_found),
		cmocka_unit_test(a_revert_in_name_only_undoes_nothing),
		cmocka_unit_test(a_crash_does_not_hide_the_wrong_output_before_it),
		cmocka_unit_test(a_crash_that_was_reverted_is_passed_over_for_the_one_that_stays),
		cmocka_unit_test(
			a_short_benchmark_that_crashes_now_and_then_is_flaky_and_still_judged),
		cmocka_unit_test(of_fifty_regressions_none_goes_unmentioned),
		cmocka_unit_test(an_exact_board_needs_few_runs_and_gives_a_tight_interval),
		cmocka_unit_test(a_board_is_exact_although_its_counts_vary_with_the_period),
		cmocka_unit_test(a_budget_that_the_job_sets_is_spent_before_more_is_asked_for),
		cmocka_unit_test(thousands_of_functions_may_change_at_once),
		cmocka_unit_test(
			a_crash_that_was_mended_does_not_stand_for_the_wrong_output_after_it),
		cmocka_unit_test(a_merge_whose_branch_cannot_be_searched_is_told_but_not_blamed),
		cmocka_unit_test(each_culprit_of_one_merge_is_named_for_its_own_part),
		cmocka_unit_test(a_series_that_mends_its_own_slowdown_is_no_regression),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
