/* Elapsed time, memory, scores and work, through the same search as samples. */
#include "compare/fixed_time.h"
#include "unit/search.h"

TEST(waiting_and_memory_are_found_and_named_as_what_they_are)
{
	g_auto(Case) c = case_new(1, 1);

	c.history.has_values = true;
	case_edit(&c, 10, (Edit){EDIT_WAIT, 0, NOBODY, 0.5});
	case_edit(&c, 30, (Edit){EDIT_ALLOCATE, 0, NOBODY, 1});
	case_hunt(&c);
	assert_int_equal(c.results->n_findings, 2);
	assert_ptr_equal(case_finding(&c, SEARCH_CONFIRMED, 10).metric, &metric_elapsed);
	assert_ptr_equal(case_finding(&c, SEARCH_CONFIRMED, 30).metric, &metric_memory);
	assert_float_equal(case_finding(&c, SEARCH_CONFIRMED, 30).change.change, 1, 0.01);
}

TEST(a_slowdown_that_the_samples_explain_is_told_once)
{
	for (int also_waits = 0; also_waits < 2; also_waits++) {
		g_auto(Case) c = case_new(2, 1);

		c.history.has_values = true;
		case_slow(&c, CULPRIT, 0, 2);
		case_edit(&c, CULPRIT, (Edit){EDIT_WAIT, 0, NOBODY, also_waits});
		case_hunt(&c);
		assert_int_equal(c.results->n_findings, 1 + also_waits);
		assert_string_equal(c.results->findings[0].function, "f0");
	}
}

TEST(a_function_that_dwarfs_the_others_does_not_make_them_look_slower)
{
	g_auto(Case) c = case_new(6, 1);

	case_slow(&c, CULPRIT, 0, 300);
	case_hunt(&c);
	assert_string_equal(case_only(&c, SEARCH_CONFIRMED, CULPRIT).function, "f0");
	assert_int_equal(c.results->n_findings, 1);
}

TEST(in_a_fixed_time_a_speed_up_is_not_blamed_for_the_extra_rounds)
{
	for (int gives_work = 0; gives_work < 2; gives_work++) {
		g_auto(Case) c = case_new(3, 1);

		c.history.fixed_samples = 10000;
		c.history.gives_work = gives_work;
		case_slow(&c, CULPRIT, 0, 0.2);
		case_hunt(&c);
		assert_int_equal(case_count(&c, SEARCH_CONFIRMED), 0);
		assert_int_equal(c.results->summaries[0].is_fixed_in_time, !gives_work);
		assert_int_equal(case_count(&c, SEARCH_INCONCLUSIVE) > 0, !gives_work);
	}
}

/* Whether function 1 merely took the share that function 0 left, on a board that varies by 20%. */
static Ruling share_after(unsigned pairs, const double after[2])
{
	static const double before[] = {4000, 6000};
	const Variances noise = {.common = 0.2 * 0.2};
	Payload unknown = {.symbols = &(Symbol){0}};
	PairSet *set = pair_set_new(&unknown, &unknown, THRESHOLDS_DEFAULT);

	while (set->n_pairs < pairs)
		pair_set_add_costs(set, (Pair){.repeat = 1, .n_names = 2, .noise = noise},
				   (const double *[]){before, after}, noise);

	Ruling ruling = share_merely_grew(set, 1);

	pair_set_free(set);
	return ruling;
}

TEST(a_time_that_may_be_fixed_holds_a_conviction_back)
{
	assert_int_equal(share_after(4, (double[]){3100, 6900}), RULING_OPEN);
	assert_int_equal(share_after(40, (double[]){3100, 6900}), RULING_YES);
	assert_int_equal(share_after(4, (double[]){4000, 6900}), RULING_NO);
}

TEST(in_a_fixed_time_work_or_a_score_gives_the_true_change)
{
	for (int gives_work = 0; gives_work < 2; gives_work++) {
		g_auto(Case) c = case_new(4, 1);

		c.history.fixed_samples = 10000;
		c.history.gives_work = gives_work;
		c.history.has_values = !gives_work;
		case_edit(&c, CULPRIT,
			  gives_work ? (Edit){EDIT_CODE, 0, 0, 2}
				     : (Edit){EDIT_ALL_BUT, 0, NOBODY, 2});
		case_hunt(&c);

		SearchFinding finding = case_only(&c, SEARCH_CONFIRMED, CULPRIT);

		assert_string_equal(gives_work ? finding.function : finding.score,
				    gives_work ? "f0" : "speed");
		assert_float_equal(finding.change.change, 1, 0.1);
	}
}

TEST(setup_is_not_blamed_when_a_commit_cuts_the_rounds)
{
	g_auto(Case) c = case_new(7, 1);

	c.history.gives_work = c.history.has_values = true;
	case_edit(&c, CULPRIT, (Edit){EDIT_ROUNDS, 0, 0, 0.5});
	case_hunt(&c);
	assert_int_equal(case_count(&c, SEARCH_CONFIRMED), 0);
	assert_contains(case_finding(&c, SEARCH_INCONCLUSIVE, CULPRIT).reason, "setup");
}

TEST(fewer_rounds_do_not_hide_a_function_that_got_slower)
{
	static const double factors[] = {1.3, 3};

	for (size_t i = 0; i < G_N_ELEMENTS(factors); i++) {
		g_auto(Case) c = case_new(8, 1);

		c.history.gives_work = true;
		case_edit(&c, CULPRIT, (Edit){EDIT_ROUNDS, 0, 0, 0.5});
		case_slow(&c, CULPRIT, 1, factors[i]);
		case_hunt(&c);

		SearchFinding finding = case_only(&c, SEARCH_CONFIRMED, CULPRIT);

		assert_string_equal(finding.function, "f1");
		assert_float_equal(finding.change.change, factors[i] - 1, 0.1);
	}
}

TEST(a_lead_on_the_whole_and_one_on_a_value_do_not_wait_for_each_other)
{
	for (uint64_t seed = 0; seed < 20; seed++) {
		g_auto(Case) c = case_new(seed, 1);

		c.history.has_values = true;
		case_edit(&c, 10, (Edit){EDIT_ALL_BUT, 0, NOBODY, 1.06});
		case_edit(&c, 30, (Edit){EDIT_WAIT, 0, NOBODY, 0.16});
		case_ready(&c, &BOARD_MODELS[3]);
		case_hunt(&c);
		case_finding(&c, SEARCH_CONFIRMED, 10);
		assert_ptr_equal(case_finding(&c, SEARCH_CONFIRMED, 30).metric, &metric_elapsed);
	}
}

TEST(a_claim_about_a_value_is_tested_afresh)
{
	static const SearchClaim claims[] = {{.metric = &metric_memory},
					     {.metric = &metric_elapsed}};
	g_auto(Case) c = case_new(5, 1);

	c.history.length = 1;
	c.history.has_values = true;
	case_edit(&c, 1, (Edit){EDIT_ALLOCATE, 0, NOBODY, 0.3});
	case_ready(&c, &BOARD_MODELS[0]);
	c.farm.settings.claims = claims;
	c.farm.settings.n_claims = G_N_ELEMENTS(claims);
	case_hunt(&c);
	assert_ptr_equal(case_only(&c, SEARCH_CONFIRMED, 1).metric, &metric_memory);
	assert_ptr_equal(case_only(&c, SEARCH_DISMISSED, 1).metric, &metric_elapsed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(waiting_and_memory_are_found_and_named_as_what_they_are),
		cmocka_unit_test(a_slowdown_that_the_samples_explain_is_told_once),
		cmocka_unit_test(a_function_that_dwarfs_the_others_does_not_make_them_look_slower),
		cmocka_unit_test(in_a_fixed_time_a_speed_up_is_not_blamed_for_the_extra_rounds),
		cmocka_unit_test(a_time_that_may_be_fixed_holds_a_conviction_back),
		cmocka_unit_test(in_a_fixed_time_work_or_a_score_gives_the_true_change),
		cmocka_unit_test(setup_is_not_blamed_when_a_commit_cuts_the_rounds),
		cmocka_unit_test(fewer_rounds_do_not_hide_a_function_that_got_slower),
		cmocka_unit_test(a_claim_about_a_value_is_tested_afresh),
		cmocka_unit_test(a_lead_on_the_whole_and_one_on_a_value_do_not_wait_for_each_other),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
