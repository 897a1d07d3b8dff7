/* What is taken for stolen, given what the agent saw. */
#include "board/usage.h"
#include "support/unit.h"

#define MS UINT64_C(1000000)

/* On two processors, and with all threads seen unless `seen` says otherwise. */
static void check(uint64_t elapsed, WireUsage told, double stolen, double waiting)
{
	Usage usage = {0};

	told.processors = 2;
	told.seen = told.seen ? told.seen : told.user + told.kernel;
	usage_add(&usage, &(WireEnded){.nanoseconds = elapsed, .usage = told});
	assert_float_equal(usage.stolen_seconds, stolen, 1e-4);
	assert_float_equal(usage.waiting_seconds, waiting, 1e-4);
}

TEST(the_queue_is_stolen_and_a_sleep_is_not)
{
	check(600 * MS, (WireUsage){.user = 100 * MS, .queued = 200 * MS, .busy = 1200 * MS}, 0.2,
	      0.3);
}

TEST(threads_that_queue_side_by_side_lose_the_time_once)
{
	check(300 * MS, (WireUsage){.user = 200 * MS, .queued = 400 * MS, .busy = 600 * MS}, 0.2,
	      0);
}

TEST(threads_that_queue_behind_each_other_lose_nothing)
{
	/* Eight on the two processors; then two that are pinned to one. */
	check(400 * MS, (WireUsage){.user = 800 * MS, .queued = 2400 * MS, .busy = 800 * MS}, 0, 0);
	check(200 * MS, (WireUsage){.user = 200 * MS, .queued = 200 * MS, .busy = 200 * MS}, 0, 0);
}

TEST(a_hypervisor_steals_too)
{
	check(150 * MS, (WireUsage){.user = 100 * MS, .steal = 50 * MS, .busy = 150 * MS}, 0.05, 0);
}

TEST(short_processes_fare_as_those_that_were_seen)
{
	check(200 * MS,
	      (WireUsage){.user = 100 * MS, .seen = 20 * MS, .queued = 20 * MS, .busy = 400 * MS},
	      0.1, 0);
}

TEST(threads_that_take_turns_at_a_lock_are_waiting)
{
	check(200 * MS, (WireUsage){.user = 200 * MS, .blocked = 100 * MS, .busy = 400 * MS}, 0,
	      0.1);
}

TEST(a_crowd_does_not_hide_the_sleep_of_parallel_threads)
{
	check(2000 * MS,
	      (WireUsage){.user = 200 * MS,
			  .queued = 3600 * MS,
			  .longest = 100 * MS,
			  .blocked = 100 * MS,
			  .busy = 4000 * MS},
	      1.81, 0.1);
}

TEST(a_thread_that_waits_for_a_queued_one_is_robbed_too)
{
	Usage usage = {0};
	const WireUsage told = {.user = 100 * MS,
				.seen = 100 * MS,
				.queued = 500 * MS,
				.longest = 50 * MS,
				.blocked = 300 * MS,
				.processors = 2,
				.busy = 1200 * MS};

	usage_add(&usage, &(WireEnded){.nanoseconds = 600 * MS, .usage = told});
	assert_float_equal(usage.stolen_seconds, 0.5, 1e-4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_queue_is_stolen_and_a_sleep_is_not),
		cmocka_unit_test(threads_that_queue_side_by_side_lose_the_time_once),
		cmocka_unit_test(threads_that_queue_behind_each_other_lose_nothing),
		cmocka_unit_test(a_hypervisor_steals_too),
		cmocka_unit_test(short_processes_fare_as_those_that_were_seen),
		cmocka_unit_test(threads_that_take_turns_at_a_lock_are_waiting),
		cmocka_unit_test(a_crowd_does_not_hide_the_sleep_of_parallel_threads),
		cmocka_unit_test(a_thread_that_waits_for_a_queued_one_is_robbed_too),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
