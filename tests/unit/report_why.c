#include "report/phrase.h"
#include "report/why.h"
#include "support/unit.h"

static const char *const no_group[] = {NULL};

/* Two passes, and a recording that has since been removed. */
static WhySide *load_side(const char *stacks, int instructions, int cycles)
{
	const SideRun runs[] = {{"run", 2, instructions, cycles}, {"gone", 5}};

	scratch_write("payloads/p/files/data", "");
	scratch_write("run", stacks);
	return why_side_load(scratch_path(""), "p", runs, G_N_ELEMENTS(runs));
}

/* memcpy goes from 100 to 200 of 1,000 samples a pass, all of the growth under parse. */
static json_t *gather(const char *function, int instructions_after)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(WhySide) before = load_side(
		"main;parse;memcpy 40\nmain;print;memcpy 160\nmain;sort 1800\n", 10000, 10000);
	g_autoptr(WhySide) after =
		load_side("main;parse;memcpy 240\nmain;print;memcpy 160\nmain;sort 1790\n",
			  instructions_after, 11000);
	json_t *why = why_gather(function, no_group, before, after, &error);

	assert_no_error(error);
	return why;
}

TEST(the_caller_whose_share_grew_is_named)
{
	g_autoptr(json_t) why = gather("memcpy", 0);
	const ReportFinding finding = {
		.function = "memcpy", .short_function = "memcpy", .why = why};
	g_autofree char *sentence = phrase_caller(&finding);

	assert_string_equal(sentence,
			    "The caller whose share grew is parse: from 20% to 60% of the "
			    "samples in memcpy.");
	assert_int_equal(json_array_size(json_object_get(why, "stacks")), 3);
	assert_null(phrase_counters(&finding));
}

TEST(counters_tell_more_instructions_from_slower_ones)
{
	static const struct {
		int instructions;
		const char *reading;
	} cases[] = {
		{11000, "more instructions, not slower ones"},
		{10000, "slower instructions, not more of them"},
		{10450, "both more instructions and slower ones"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(json_t) why = gather("memcpy", cases[i].instructions);
		const ReportFinding finding = {.before = 100, .after = 200, .why = why};
		g_autofree char *sentence = phrase_counters(&finding);

		assert_contains(sentence, cases[i].reading);
	}
}

TEST(a_whole_benchmark_lists_the_functions_that_changed_most)
{
	g_autoptr(json_t) why = gather(NULL, 0);
	const json_t *functions = json_object_get(why, "functions");

	assert_int_equal(json_array_size(functions), 2);
	assert_string_equal(json_get_text(json_array_get(functions, 0), "name"), "memcpy");
	assert_true(json_get_number(json_array_get(functions, 0), "after") == 200);
	assert_string_equal(json_get_text(json_array_get(functions, 1), "name"), "sort");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_caller_whose_share_grew_is_named),
		cmocka_unit_test(counters_tell_more_instructions_from_slower_ones),
		cmocka_unit_test(a_whole_benchmark_lists_the_functions_that_changed_most),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
