/* The agent on kernels and hardware that support/pretend_kernel.c stands in for. */
#include "support/board.h"

#include <math.h>
#include <sched.h>

#define BUSY_RUN "\"$BISECT_AGENT\" workload 50"

static int build_agent(void **state G_GNUC_UNUSED)
{
	scratch_shell("s=$BISECT_SOURCE; cc -std=c11 -D_GNU_SOURCE -I\"$s/src\" -o bisect-agent "
		      "-Wl,--wrap=syscall,--wrap=open \"$s\"/src/agent/*.c \"$s\"/src/elf/*.c "
		      "\"$s\"/src/wire/*.c \"$s/tests/support/pretend_kernel.c\"");
	g_setenv("BISECT_AGENTS", scratch_path(""), TRUE);
	g_setenv("PRETEND_ROOT", scratch_path("work/root"), TRUE);
	return 0;
}

static BoardSpec pretend(const char *kernel)
{
	g_setenv("PRETEND_KERNEL", kernel, TRUE);
	return test_board(NULL);
}

static void set(const char *setting, const char *value)
{
	g_autofree char *name = g_strconcat("work/root", setting, NULL);

	scratch_write(name, value);
}

/* Pins the board to a processor, whose folder under /sys becomes $CPU. */
static void set_processor(BoardSpec *board, const char *script)
{
	g_autofree char *number = g_strdup_printf("%d", sched_getcpu());
	g_autofree char *folder = g_strconcat("work/root/sys/devices/system/cpu/cpu", number, NULL);

	board->cpus = WORD(g_intern_string(number));
	g_setenv("CPU", scratch_path(folder), TRUE);
	scratch_shell("mkdir -p \"$CPU/cpufreq\" \"$CPU/thermal_throttle\"");
	scratch_shell(script);
}

static RunResult run_sampled(const BoardSpec *board, const char *command)
{
	skip_unless_sampling(board);
	return run_once(board, &(RunSpec){.run = WORDS(command), .sampling.call_chains = true}, 1);
}

TEST(linux_3_10_is_sampled_without_what_it_lacks)
{
	BoardSpec board = pretend("3.10");
	g_auto(RunResult) result = run_sampled(&board, BUSY_RUN);

	assert_true(samples_in(result.profile, "workload_arithmetic") > 0);
}

TEST(the_clock_is_sampled_where_there_are_no_counters)
{
	BoardSpec board = pretend("without-counters");
	g_auto(RunResult) result = run_sampled(&board, BUSY_RUN);

	assert_string_equal(profile_main_event(result.profile)->name, "cpu-clock");
	assert_int_equal(result.instructions, 0);
	assert_run_fails(&board, &(RunSpec){.run = WORDS("true"), .sampling.event = WORD("cycles")},
			 ERROR_FAILED, "cycles cannot be sampled here");
}

TEST(cycles_are_sampled_and_instructions_counted_where_there_are)
{
	BoardSpec board = pretend("with-counters");
	g_auto(RunResult) result = run_sampled(&board, BUSY_RUN);
	const ProfileEvent *event = profile_main_event(result.profile);

	assert_string_equal(event->name, "cycles");
	assert_true(result.cycles > event->total.weight / 2);
	assert_true(result.instructions > 0);
}

TEST(the_default_period_keeps_under_the_rate_that_the_kernel_allows)
{
	BoardSpec board = pretend("without-counters");

	set("/proc/sys/kernel/perf_event_max_sample_rate", "500\n");
	g_auto(RunResult) result = run_sampled(&board, BUSY_RUN);
	assert_true(1e9 / (double)profile_main_event(result.profile)->period < 500);
}

TEST(a_refusal_to_sample_names_its_remedy)
{
	static const char *const cases[][2] = {
		{"paranoid", "is 4; as root, run `sysctl kernel.perf_event_paranoid=2`"},
		{"container", "--cap-add PERFMON"},
		{"without-perf", "CONFIG_PERF_EVENTS"},
	};

	set("/proc/sys/kernel/perf_event_paranoid", "4\n");
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		BoardSpec board = pretend(cases[i][0]);
		assert_run_fails(&board, &(RunSpec){.run = WORDS("true")}, ERROR_FAILED,
				 cases[i][1]);
	}
}

TEST(a_diagnosis_without_sampling_still_times_the_board_and_changes_nothing)
{
	BoardSpec board = pretend("container");
	g_auto(BoardDiagnosis) diagnosis = {0};

	set_processor(&board, "echo ondemand >\"$CPU/cpufreq/scaling_governor\"");
	assert_true(board_diagnose(&board, 10, &diagnosis, NULL));
	assert_null(diagnosis.event);
	assert_contains(diagnosis.no_sampling, "security policy");
	assert_true(diagnosis.noise > 0);
	assert_contains(diagnosis.remedies[0], "\"governor\": \"performance\"");
	scratch_shell("grep -qx ondemand \"$CPU/cpufreq/scaling_governor\"");
}

TEST(conditions_are_recorded_and_a_governor_is_put_back)
{
	BoardSpec board = pretend("as-it-is");
	RunSpec spec = {.run = WORDS("echo f 1 >out"), .profile = WORD("out")};

	board.governor = WORD("performance");
	set_processor(&board, "cd \"$CPU/cpufreq\"; echo ondemand >scaling_governor;"
			      "echo 1912500 >scaling_cur_freq; echo 1734000 >cpuinfo_cur_freq");
	set("/sys/class/thermal/thermal_zone0/type", "CPU-therm\n");
	set("/sys/class/thermal/thermal_zone0/temp", "41500\n");
	set("/sys/class/thermal/thermal_zone1/type", "PMIC-Die\n");
	set("/sys/class/thermal/thermal_zone1/temp", "100000\n");
	g_auto(RunResult) result = run_once(&board, &spec, 1);
	assert_string_equal(result.environment.governor, "performance");
	assert_true(fabs(result.environment.frequency_mhz - 1734) < 1e-6);
	assert_true(fabs(result.environment.temperature_c - 41.5) < 1e-6);
	scratch_shell("grep -qx ondemand \"$CPU/cpufreq/scaling_governor\"");
}

TEST(conditions_that_a_board_does_not_tell_are_null)
{
	BoardSpec board = pretend("as-it-is");
	RunSpec spec = {.run = WORDS("echo f 1 >out"), .profile = WORD("out")};
	g_auto(RunResult) result = run_once(&board, &spec, 1);
	g_autoptr(json_t) environment = board_environment_to_json(&result.environment);

	assert_true(json_is_null(json_object_get(environment, "governor")));
	assert_true(json_is_null(json_object_get(environment, "temperature_c")));
	board.governor = WORD("performance");
	assert_run_fails(&board, &spec, ERROR_FAILED, "has no governor");
}

TEST(a_run_that_the_firmware_slowed_is_repeated)
{
	BoardSpec board = pretend("as-it-is");

	set("/sys/devices/platform/soc/soc:firmware/get_throttled", "0\n");
	g_auto(RunResult) result = run_sampled(
		&board, "echo 50000 "
			">\"$PRETEND_ROOT\"/sys/devices/platform/soc/soc:firmware/get_throttled");
	assert_int_equal(result.attempts, 2);
}

TEST(android_is_told_its_own_remedy)
{
	BoardSpec board = pretend("paranoid");

	set("/proc/sys/kernel/perf_event_paranoid", "3\n");
	g_setenv("ANDROID_ROOT", "/system", TRUE);
	assert_run_fails(&board, &(RunSpec){.run = WORDS("true")}, ERROR_FAILED,
			 "setprop security.perf_harden 0");
	g_unsetenv("ANDROID_ROOT");
}

TEST(a_run_that_was_slowed_by_heat_is_repeated)
{
	BoardSpec board = pretend("as-it-is");

	set_processor(&board, "echo 0 >\"$CPU/thermal_throttle/core_throttle_count\"");
	g_auto(RunResult) result =
		run_sampled(&board, "echo 1 >\"$CPU/thermal_throttle/core_throttle_count\"");
	assert_int_equal(result.attempts, 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BOARD_TEST(linux_3_10_is_sampled_without_what_it_lacks),
		BOARD_TEST(the_clock_is_sampled_where_there_are_no_counters),
		BOARD_TEST(cycles_are_sampled_and_instructions_counted_where_there_are),
		BOARD_TEST(the_default_period_keeps_under_the_rate_that_the_kernel_allows),
		BOARD_TEST(a_refusal_to_sample_names_its_remedy),
		BOARD_TEST(a_diagnosis_without_sampling_still_times_the_board_and_changes_nothing),
		BOARD_TEST(conditions_are_recorded_and_a_governor_is_put_back),
		BOARD_TEST(conditions_that_a_board_does_not_tell_are_null),
		BOARD_TEST(a_run_that_the_firmware_slowed_is_repeated),
		BOARD_TEST(android_is_told_its_own_remedy),
		BOARD_TEST(a_run_that_was_slowed_by_heat_is_repeated),
	};

	return cmocka_run_group_tests(tests, build_agent, NULL);
}
