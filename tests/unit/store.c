#include "store/browse.h"
#include "store/review.h"
#include "store/watch.h"
#include "support/unit.h"

/* Its rows need not refer to any others. */
static Store *open_loose_store(void)
{
	Store *store = store_open(scratch_path("state"), STORE_WRITE, NULL);

	store_exec(store, "PRAGMA foreign_keys = OFF");
	return store;
}

TEST(a_culprit_is_open_until_all_its_findings_are_superseded)
{
	g_autoptr(Store) store = open_loose_store();

	store_hunt_add(store, &(HuntRow){.kind = "watch"}, (const char *[]){NULL});
	store_exec(store,
		   "INSERT INTO finding (hunt, benchmark, function_group, status, kind, reason,"
		   " good_point, bad_point, component, last_good, first_bad, change, low, high,"
		   " benchmark_change, benchmark_low, benchmark_high, hidden, code, cost_before,"
		   " cost_after) SELECT 1, value, '[]', 'confirmed', 'slower', '', 1, 2, 'cc', 'a',"
		   " 'b', 0, 0, 0, 0, 0, 0, 0, 'changed', 1, 2 FROM json_each('[1, 2]')");
	assert_int_equal(store_total_open_culprits(store), 1);
	store_exec(store, "UPDATE finding SET is_superseded = 1 WHERE benchmark = 1");
	assert_int_equal(store_total_open_culprits(store), 1);
	store_exec(store, "UPDATE finding SET is_superseded = 1");
	assert_int_equal(store_total_open_culprits(store), 0);
	assert_true(store_check(store, NULL));
}

TEST(a_review_does_not_wait_for_a_clock_that_was_set_back)
{
	g_autoptr(Store) store = open_loose_store();
	g_autoptr(Arena) arena = arena_new();
	Review review = {.project = "a/b", .head = "abcd", .state = REVIEW_WAITING};

	store_review_add(store, &review);
	review.retry_at = 2e9;
	store_review_save(store, &review);
	store_forget_deadlines(store, 1e9);
	assert_true(store_review(store, arena, review.id)->retry_at <= 1e9);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_culprit_is_open_until_all_its_findings_are_superseded),
		cmocka_unit_test(a_review_does_not_wait_for_a_clock_that_was_set_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
