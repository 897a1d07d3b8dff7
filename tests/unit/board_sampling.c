/* Real sampling, so margins are wide. */
#include "support/board.h"

#include "sys/file.h"
#include "sys/interrupt.h"

#include <math.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define CLOCK_SAMPLING                                                                             \
	{                                                                                          \
		WORD("cpu-clock"), 250000                                                          \
	}

static void build_program(const char *flags)
{
	g_autofree char *script =
		g_strdup_printf("cc -O0 -fno-omit-frame-pointer -pthread %s "
				"\"$BISECT_SOURCE/tests/support/threads.c\" -o payload/threads",
				flags);
	BoardSpec board = test_board(NULL);

	skip_unless_sampling(&board);
	scratch_shell(script);
}

static void assert_share(const Profile *profile, const char *function, double expected)
{
	double share = (double)samples_in(profile, function) / (double)samples_in(profile, NULL);

	if (!(share > expected / 2 && share < expected * 2))
		fail_msg("%s has a share of %.3f, not about %.2f", function, share, expected);
}

static void assert_all_parts_counted(const Profile *profile)
{
	assert_share(profile, "in_main", 0.4);
	assert_share(profile, "in_thread", 0.3);
	assert_share(profile, "in_child", 0.2);
	assert_true(samples_in(profile, "rand_r") > 0);
}

TEST(threads_children_and_libraries_are_counted_however_linked)
{
	static const char *const flags[] = {"-pie -fPIE", "-no-pie"};
	BoardSpec board = test_board(NULL);
	RunSpec spec = {.run = WORDS("./threads 0.5")};

	for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
		build_program(flags[i]);
		g_auto(RunResult) result = run_once(&board, &spec, 1);
		const ProfileEvent *event = profile_main_event(result.profile);

		assert_all_parts_counted(result.profile);
		assert_int_equal(event->total.weight, event->total.samples * event->period);
		assert_false(event->has_chains);
		assert_true(result.seconds > 0.15);
	}
}

TEST(dither_lengthens_the_period_to_a_prime)
{
	BoardSpec board = test_board(NULL);
	RunSpec spec = {.run = WORDS("./threads 0.05"), .sampling = CLOCK_SAMPLING};
	const RunRequest request = {
		.spec = &spec, .payload = scratch_path("payload"), .payload_key = "k", .dither = 2};
	g_auto(RunResult) result = {0};

	build_program("");

	g_autoptr(BoardSession) session = board_open(&board, NULL);
	assert_true(board_run(session, &request, &result, NULL));
	assert_int_equal(profile_main_event(result.profile)->period, 251789);
}

TEST(only_the_run_and_the_named_objects_count)
{
	BoardSpec board = test_board(NULL);
	RunSpec spec = {.run = WORDS("./threads 0.1", "./harness 0.1"),
			.warmup = WORDS("./warm 0.1"),
			.verify = WORD("./warm 0.1"),
			.objects = WORDS("thr*", "warm"),
			.sampling = CLOCK_SAMPLING};

	build_program("");
	scratch_shell("cp payload/threads payload/harness; cp payload/threads payload/warm");
	g_auto(RunResult) result = run_once(&board, &spec, 2);
	const ProfileEvent *event = profile_main_event(result.profile);

	assert_in_range(event->total.samples, 350, 1500);
	for (unsigned i = 0; i < event->samples->len; i++) {
		const ProfileStack *stack = g_array_index(event->samples, ProfileSample, i).stack;
		assert_string_equal(stack->location->function->object->name, "threads");
	}
}

TEST(call_chains_lead_from_the_thread_to_the_sample)
{
	BoardSpec board = test_board(NULL);
	RunSpec spec = {.run = WORDS("./threads 0.3"), .sampling.call_chains = true};
	uint64_t whole = 0;

	build_program("");
	g_auto(RunResult) result = run_once(&board, &spec, 1);
	const ProfileEvent *event = profile_main_event(result.profile);
	for (unsigned i = 0; i < event->samples->len; i++) {
		const ProfileSample *sample = &g_array_index(event->samples, ProfileSample, i);
		const ProfileStack *stack = sample->stack;

		while (stack && g_strcmp0(stack->location->function->name, "first_thread") != 0)
			stack = stack->caller;
		if (stack && g_strcmp0(sample->stack->location->function->name, "in_thread") == 0)
			whole += sample->cost.samples;
	}
	assert_true(whole > samples_in(result.profile, "in_thread") * 9 / 10);
}

TEST(a_stripped_program_keeps_its_samples_together)
{
	BoardSpec board = test_board(NULL);
	RunSpec spec = {.run = WORDS("./threads 0.2")};

	build_program("-s");
	g_auto(RunResult) result = run_once(&board, &spec, 1);
	assert_true(profile_unresolved(profile_main_event(result.profile)).samples >
		    samples_in(result.profile, NULL) / 2);
}

/* The agent is stopped until its ring has overflowed, in as many runs as the file "stalls" says. */
#define STALLING_RUN                                                                               \
	"left=$(cat \"$SCRATCH/stalls\"); test $left = 0 && exit; echo $((left - 1)) "             \
	">\"$SCRATCH/stalls\";"                                                                    \
	"kill -STOP $PPID; for i in $(seq 400); do ./mapper; done; kill -CONT $PPID"

TEST(a_run_that_lost_samples_is_repeated_and_never_returned)
{
	BoardSpec board = test_board(NULL);
	g_autofree char *cpu = g_strdup_printf("%d", sched_getcpu());
	RunSpec spec = {.run = WORDS(STALLING_RUN), .sampling = {WORD("page-faults"), 1}};

	build_program("");
	board.cpus = cpu;
	scratch_shell("ln -s /bin/true payload/mapper; echo 1 >stalls");
	g_auto(RunResult) result = run_once(&board, &spec, 1);
	assert_int_equal(result.attempts, 2);
	assert_int_equal(result.profile->lost, 0);
	scratch_shell("echo 3 >stalls");
	assert_run_fails(&board, &spec, ERROR_TRANSIENT, "lost samples");
}

static RecordResult record(const RecordRequest *request)
{
	BoardSpec board = test_board(NULL);
	g_autoptr(GError) error = NULL;
	RecordResult result;

	board_record(&board, request, &result, &error);
	assert_no_error(error);
	return result;
}

TEST(a_recorded_command_gives_its_samples_and_its_status)
{
	build_program("");
	const char *argv[] = {"sh", "-c", "\"$SCRATCH/payload/threads\" 0.5 >/dev/null; exit 7",
			      NULL};
	g_auto(RecordResult) result = record(&(RecordRequest){argv});

	assert_int_equal(result.exit_status, 7);
	assert_all_parts_counted(result.profile);
}

/* Returns once its threads run. Its own process group holds it and its child. */
static GPid start_program(void)
{
	const char *argv[] = {"setsid", scratch_path("payload/threads"), "60", NULL};
	g_auto(Fd) output = -1;
	GPid pid;
	char started;

	assert_true(g_spawn_async_with_pipes(NULL, (char **)argv, NULL,
					     G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL,
					     NULL, &pid, NULL, &output, NULL, NULL));
	assert_int_equal(read(output, &started, 1), 1);
	return pid;
}

static void end_program(GPid pid)
{
	kill(-pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

TEST(a_running_process_is_sampled_in_all_threads_even_if_its_file_is_gone)
{
	build_program("");
	GPid pid = start_program();
	unlink(scratch_path("payload/threads"));
	g_auto(RecordResult) result = record(&(RecordRequest){.pid = pid, .duration = 1});
	bool is_alive = waitpid(pid, NULL, WNOHANG) == 0;

	end_program(pid);
	assert_true(is_alive);
	assert_true(samples_in(result.profile, "in_main") > 0);
	assert_true(samples_in(result.profile, "in_thread") > 0);
	assert_true(samples_in(result.profile, "rand_r") > 0);
	assert_int_equal(samples_in(result.profile, "in_child"), 0);
}

TEST(the_whole_system_includes_what_ran_before)
{
	BoardSpec board = test_board(NULL);
	g_autoptr(GError) error = NULL;
	g_auto(RecordResult) result = {0};

	build_program("");
	GPid pid = start_program();
	board_record(&board, &(RecordRequest){.whole_system = true, .duration = 1}, &result,
		     &error);
	end_program(pid);
	if (error && geteuid() != 0) {
		assert_contains(error->message, "kernel.perf_event_paranoid=0");
		return;
	}
	assert_no_error(error);
	assert_true(samples_in(result.profile, "in_main") > 0);
	assert_true(samples_in(result.profile, "in_child") > 0);
}

TEST(a_signal_ends_a_recording_with_what_it_holds)
{
	build_program("");
	g_autofree char *script = g_strdup_printf(
		"\"$SCRATCH/payload/threads\" 0.1 >/dev/null; kill -TERM %d; exec sleep 600",
		getpid());
	interrupt_catch();
	g_auto(RecordResult) result =
		record(&(RecordRequest){(const char *[]){"sh", "-c", script, NULL}});
	interrupt_catch();
	assert_true(samples_in(result.profile, "in_main") > 0);
	assert_int_equal(result.signal, 0);
}

TEST(what_cannot_be_recorded_is_explained)
{
	const struct {
		RecordRequest request;
		const char *message;
	} cases[] = {
		{{.pid = G_MAXINT}, "there is no process 2147483647"},
		{{(const char *[]){"./no-such-program", NULL}},
		 "cannot run ./no-such-program: No such"},
		{{(const char *[]){"true", NULL}, .sampling.event = WORD("cycels")},
		 "no event \"cycels\""},
	};
	BoardSpec board = test_board(NULL);

	build_program("");
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GError) error = NULL;
		g_auto(RecordResult) result = {0};

		assert_false(board_record(&board, &cases[i].request, &result, &error));
		assert_contains(error->message, cases[i].message);
		assert_true(error_is(error, ERROR_FAILED));
	}
}

TEST(a_diagnosis_measures_noise_and_what_it_hides)
{
	BoardSpec board = test_board(NULL);
	g_auto(BoardDiagnosis) diagnosis = {0};

	build_program("");
	assert_true(board_diagnose(&board, 0, &diagnosis, NULL));
	assert_non_null(diagnosis.event);
	assert_null(diagnosis.no_sampling);
	assert_int_equal(diagnosis.pairs, 20);
	assert_true(isfinite(diagnosis.noise) && diagnosis.resolvable > diagnosis.noise / sqrt(20));
	assert_true(diagnosis.resolvable <= 0.02 || diagnosis.remedies[0]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BOARD_TEST(threads_children_and_libraries_are_counted_however_linked),
		BOARD_TEST(dither_lengthens_the_period_to_a_prime),
		BOARD_TEST(only_the_run_and_the_named_objects_count),
		BOARD_TEST(call_chains_lead_from_the_thread_to_the_sample),
		BOARD_TEST(a_stripped_program_keeps_its_samples_together),
		BOARD_TEST(a_run_that_lost_samples_is_repeated_and_never_returned),
		BOARD_TEST(a_recorded_command_gives_its_samples_and_its_status),
		BOARD_TEST(a_running_process_is_sampled_in_all_threads_even_if_its_file_is_gone),
		BOARD_TEST(the_whole_system_includes_what_ran_before),
		BOARD_TEST(a_signal_ends_a_recording_with_what_it_holds),
		BOARD_TEST(what_cannot_be_recorded_is_explained),
		BOARD_TEST(a_diagnosis_measures_noise_and_what_it_hides),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
