#include "unit/search.h"

static Case with_culprit(uint64_t seed)
{
	Case c = case_new(seed, 1);

	case_slow(&c, CULPRIT, SUSPECT, 1.25);
	return c;
}

static size_t plan(const Case *c, SearchCapacity capacity, SearchStep *steps)
{
	return search_plan(c->farm.search, &capacity, steps, MAX_WORKERS);
}

static void build_ends(Case *c)
{
	farm_start(&c->farm);
	farm_build(&c->farm, 0, 0);
	farm_build(&c->farm, c->history.length, 0);
}

TEST(a_step_in_flight_is_not_offered_again_until_it_is_lost)
{
	g_auto(Case) c = with_culprit(1);
	SearchStep first[MAX_WORKERS], second[MAX_WORKERS];

	case_ready(&c, &BOARD_MODELS[0]);
	farm_start(&c.farm);
	assert_int_equal(plan(&c, (SearchCapacity){2, 1}, first), 2);
	assert_int_equal(plan(&c, (SearchCapacity){2, 1, first, 2}, second), 0);
	assert_int_equal(plan(&c, (SearchCapacity){2, 1, first, 1}, second), 1);
	assert_int_equal(second[0].point, COMMITS);
}

TEST(the_last_of_the_most_benchmarks_is_built_too)
{
	SearchSettings settings = {.benchmarks = SEARCH_MAX_BENCHMARKS};
	Search *search = search_new(&settings, (SearchPoint[]){{1}, {2}}, 2);
	SearchStep step;

	assert_int_equal(search_plan(search, &(SearchCapacity){1}, &step, 1), 1);
	assert_true(search_step_builds(&step, SEARCH_MAX_BENCHMARKS - 1));
	assert_false(step.speculative);
	search_free(search);
}

TEST(pairs_made_at_once_have_a_balanced_order)
{
	g_auto(Case) c = with_culprit(2);
	SearchStep steps[MAX_WORKERS];

	case_ready(&c, &BOARD_MODELS[0]);
	build_ends(&c);
	assert_int_equal(plan(&c, (SearchCapacity){0, 4}, steps), 4);
	assert_true(!steps[0].b_first && steps[1].b_first && steps[2].b_first && !steps[3].b_first);
}

TEST(four_builders_and_boards_finish_three_times_as_fast)
{
	unsigned time[2] = {0}, guesses[2] = {0};

	for (uint64_t seed = 0; seed < 40; seed++) {
		g_auto(Case) c = case_new(seed / 2, 8);

		case_slow(&c, CULPRIT, SUSPECT, 1.25);
		case_ready(&c, &BOARD_MODELS[0]);
		c.farm.n_builders = c.farm.n_boards = seed % 2 ? 4 : 1;
		case_hunt(&c);
		case_only(&c, SEARCH_CONFIRMED, CULPRIT);
		time[seed % 2] += c.farm.time;
		guesses[seed % 2] += c.farm.guesses;
	}
	assert_in_range(3 * time[1], 1, time[0]);
	assert_int_equal(guesses[0], 0);
	assert_true(guesses[1] > 0);
}

TEST(a_known_culprit_is_tried_first)
{
	g_auto(Case) c = with_culprit(3);

	case_ready(&c, &BOARD_MODELS[0]);
	c.farm.settings.hints = &(int64_t){CULPRIT};
	c.farm.settings.n_hints = 1;
	case_hunt(&c);
	case_only(&c, SEARCH_CONFIRMED, CULPRIT);
	assert_int_equal(c.progress.builds, 4);
}

TEST(a_wrong_hint_blames_nobody)
{
	g_auto(Case) c = with_culprit(4);

	case_slow(&c, 10, SUSPECT, 1);
	case_ready(&c, &BOARD_MODELS[0]);
	c.farm.settings.hints = &(int64_t){10};
	c.farm.settings.n_hints = 1;
	case_hunt(&c);
	case_only(&c, SEARCH_CONFIRMED, CULPRIT);
}

TEST(a_budget_that_ends_leaves_candidates_and_no_blame)
{
	for (int of_builds = 0; of_builds < 2; of_builds++) {
		g_auto(Case) c = with_culprit(5);

		case_ready(&c, &BOARD_MODELS[0]);
		c.farm.settings.max_builds = of_builds ? 4 : 0;
		c.farm.settings.max_runs = of_builds ? 0 : 10;
		case_hunt(&c);
		assert_int_equal(c.progress.state, SEARCH_DONE);
		assert_int_equal(of_builds ? c.progress.builds : c.progress.runs,
				 of_builds ? 4 : 10);
		assert_int_equal(c.results->n_findings, 1);

		SearchFinding finding = c.results->findings[0];

		assert_int_equal(finding.status, SEARCH_INCONCLUSIVE);
		assert_in_range(CULPRIT, finding.last_good + 1, finding.first_bad);
	}
}

TEST(what_is_left_when_the_budget_ends_is_told_without_the_known_culprit)
{
	unsigned seen = 0;

	for (unsigned runs = 10; runs < 80; runs += 4) {
		g_auto(Case) c = case_new(5, 1);

		case_slow(&c, 11, SUSPECT, 2);
		case_slow(&c, CULPRIT, SUSPECT, 2);
		case_ready(&c, &BOARD_MODELS[0]);
		c.farm.settings.max_runs = runs;
		case_hunt(&c);
		for (size_t i = 0; i < c.results->n_findings; i++) {
			const SearchFinding *left = &c.results->findings[i];

			if (left->status != SEARCH_INCONCLUSIVE || !left->function ||
			    case_count(&c, SEARCH_CONFIRMED) != 1)
				continue;
			assert_true(left->change.low < 1 && 1 < left->change.high);
			assert_true(left->change.change < 1.5);
			seen++;
		}
	}
	assert_true(seen);
}

TEST(runs_of_an_earlier_hunt_are_free_and_confirm_nothing)
{
	g_auto(Case) c = case_new(6, 1);

	c.history.length = 1;
	case_slow(&c, 1, SUSPECT, 1.25);
	case_ready(&c, &BOARD_MODELS[0]);
	build_ends(&c);

	SearchStep step = {.b = 1, .payload_b = 1, .purpose = SEARCH_CONFIRM, .repeat = 1};

	for (int i = 0; i < 30; i++)
		farm_measure(&c.farm, &step, 0, true);
	assert_int_equal(search_progress(c.farm.search).state, SEARCH_RUNNING);
	assert_int_equal(search_progress(c.farm.search).runs, 0);
	case_hunt(&c);
	assert_true(case_only(&c, SEARCH_CONFIRMED, 1).evidence[0] > 30);
}

TEST(one_misleading_pair_is_survived)
{
	for (uint64_t seed = 0; seed < 50; seed++) {
		g_auto(Case) c = with_culprit(seed);

		/* The board runs the slow program in place of commit 32's. */
		c.history.codegen_rate = 1;
		case_ready(&c, &BOARD_MODELS[0]);
		build_ends(&c);
		farm_build(&c.farm, 32, 0);

		size_t payload = c.history.commits[32].programs[0];
		Program *program = &c.history.programs[payload];

		program->functions[SUSPECT].cost *= 1.25;
		farm_measure(&c.farm, &(SearchStep){.b = 32, .payload_b = payload, .repeat = 1}, 0,
			     false);
		program->functions[SUSPECT].cost /= 1.25;
		case_hunt(&c);
		case_only(&c, SEARCH_CONFIRMED, CULPRIT);
	}
}

TEST(short_runs_are_repeated)
{
	g_auto(Case) c = with_culprit(7);
	SearchStep steps[MAX_WORKERS];

	case_ready(&c, &BOARD_MODELS[0]);
	c.farm.boards[0].speed = 0.03;
	build_ends(&c);
	plan(&c, (SearchCapacity){0, 1}, steps);
	farm_measure(&c.farm, steps, 0, false);
	plan(&c, (SearchCapacity){0, 1}, steps);
	assert_in_range(steps[0].repeat, 5, 16);
	case_hunt(&c);
	case_only(&c, SEARCH_CONFIRMED, CULPRIT);
}

TEST(runs_without_samples_end_in_no_blame)
{
	g_auto(Case) c = with_culprit(8);

	case_ready(&c, &BOARD_MODELS[0]);
	c.farm.boards[0].speed = 0;
	case_hunt(&c);
	assert_int_equal(c.results->n_findings, 0);
	assert_true(c.results->summaries[0].too_noisy);
}

TEST(an_end_that_is_of_no_use_stops_the_hunt)
{
	for (SearchState expected = SEARCH_GOOD_END_BROKEN; expected <= SEARCH_GOOD_END_FAILS;
	     expected++) {
		g_auto(Case) c = with_culprit(9);

		c.history.start[0].failure = SEARCH_WRONG_OUTPUT;
		c.history.start[0].failure_rate = 1;
		case_ready(&c, &BOARD_MODELS[0]);
		c.history.commits[0].broken = expected == SEARCH_GOOD_END_BROKEN;
		c.history.commits[COMMITS].broken = expected == SEARCH_BAD_END_BROKEN;
		case_hunt(&c);
		assert_int_equal(c.progress.state, expected);
		assert_int_equal(c.progress.outcome == SEARCH_WRONG_OUTPUT,
				 expected == SEARCH_GOOD_END_FAILS);
	}
}

TEST(a_long_broken_stretch_is_not_built_in_full)
{
	g_auto(Case) c = case_new(10, 1);

	c.history.length = 5000;
	case_slow(&c, 2500, SUSPECT, 1.25);
	c.history.n_broken = 1;
	c.history.broken_from[0] = 2000;
	c.history.broken_to[0] = 2999;
	case_hunt(&c);
	assert_int_equal(case_only(&c, SEARCH_NARROWED, 3000).last_good, 1999);
	assert_in_range(c.progress.builds, 20, 60);
}

/* Random edits of every kind, on random farms: the farm aborts if a search stalls. */
TEST(every_hunt_ends_within_its_budget)
{
	for (uint64_t seed = 0; seed < 400; seed++) {
		g_auto(Case) c = case_new(seed, 2);
		Random *random = &c.random;

		c.history.merge = 2 + random_below(random, COMMITS - 1);
		c.history.branch_length = random_below(random, 6);
		c.history.n_broken = 1;
		c.history.broken_from[0] = 1 + random_below(random, COMMITS - 8);
		c.history.broken_to[0] = c.history.broken_from[0] + random_below(random, 6);
		for (size_t edits = random_below(random, 8); edits; edits--) {
			Edit edit = {random_below(random, EDIT_FAIL + 1)};
			bool scales = edit.kind <= EDIT_ALL_BUT || edit.kind == EDIT_GROW;

			edit.function = random_below(random, 8);
			edit.other = edit.kind == EDIT_FAIL ? SEARCH_TIMED_OUT
							    : 8 + random_below(random, 8);
			edit.amount = random_between(random, 0.5, scales ? 2 : 1);
			case_edit(&c, 1 + random_below(random, COMMITS + c.history.branch_length),
				  edit);
		}
		case_ready(&c, &BOARD_MODELS[seed % N_BOARD_MODELS]);
		c.farm.n_boards = 1 + random_below(random, 4);
		c.farm.n_builders = 1 + random_below(random, 4);
		c.farm.loss_rate = 0.1;
		c.farm.settings.metric = seed % 5 ? &metric_time : &metric_size;
		c.farm.settings.max_runs = 2 + random_below(random, 300);
		c.farm.settings.max_builds = 2 + random_below(random, 40);
		case_hunt(&c);
		assert_in_range(c.progress.runs, 0, c.farm.settings.max_runs);
		assert_in_range(c.progress.builds, 2, c.farm.settings.max_builds);
		for (size_t i = 0; i < c.results->n_findings; i++) {
			SearchChange change = c.results->findings[i].change;

			assert_true(-1 <= change.low && change.low <= change.change &&
				    change.change <= change.high && change.high < 1e30);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_step_in_flight_is_not_offered_again_until_it_is_lost),
		cmocka_unit_test(the_last_of_the_most_benchmarks_is_built_too),
		cmocka_unit_test(pairs_made_at_once_have_a_balanced_order),
		cmocka_unit_test(four_builders_and_boards_finish_three_times_as_fast),
		cmocka_unit_test(a_known_culprit_is_tried_first),
		cmocka_unit_test(a_wrong_hint_blames_nobody),
		cmocka_unit_test(a_budget_that_ends_leaves_candidates_and_no_blame),
		cmocka_unit_test(
			what_is_left_when_the_budget_ends_is_told_without_the_known_culprit),
		cmocka_unit_test(runs_of_an_earlier_hunt_are_free_and_confirm_nothing),
		cmocka_unit_test(one_misleading_pair_is_survived),
		cmocka_unit_test(short_runs_are_repeated),
		cmocka_unit_test(runs_without_samples_end_in_no_blame),
		cmocka_unit_test(an_end_that_is_of_no_use_stops_the_hunt),
		cmocka_unit_test(a_long_broken_stretch_is_not_built_in_full),
		cmocka_unit_test(every_hunt_ends_within_its_budget),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
