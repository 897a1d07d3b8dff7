/* Runs on this machine, directly and through an exec prefix. */
#include "support/board.h"

#include "sys/file.h"

#include <math.h>
#include <sched.h>

TEST(a_profile_benchmark_is_read_from_its_file)
{
	BoardSpec board = test_board(NULL);
	RunSpec spec = {.run = WORDS("cat made >out"), .profile = WORD("out")};

	scratch_write("payload/made", "main;hot 70\nmain;cold 30\n");
	g_auto(RunResult) result = run_once(&board, &spec, 1);
	assert_int_equal(result.outcome, RUN_OK);
	assert_string_equal(result.detail, "");
	assert_int_equal(samples_in(result.profile, "hot"), 70);
	assert_int_equal(samples_in(result.profile, "cold"), 30);
	assert_string_equal(result.environment.node, g_get_host_name());
	assert_true(*result.environment.kernel && isfinite(result.environment.load));
}

TEST(invocations_and_passes_are_summed_without_the_warm_up)
{
	BoardSpec board = test_board(NULL);
	RunSpec spec = {.run = WORDS("echo a 1 >>out", "echo \"$NAME\" 10 >>out"),
			.warmup = WORDS("echo a 1000 >out; touch warm"),
			.verify = WORD("test -e warm && test -e out"),
			.env = WORDS("NAME=b"),
			.profile = WORD("out")};
	g_auto(RunResult) result = run_once(&board, &spec, 3);

	assert_int_equal(result.outcome, RUN_OK);
	assert_int_equal(samples_in(result.profile, "a"), 3);
	assert_int_equal(samples_in(result.profile, "b"), 30);
}

TEST(each_failure_of_a_payload_has_its_outcome)
{
	static const struct {
		const char *run, *verify;
		RunOutcome outcome;
		const char *detail;
	} cases[] = {
		{"echo oops >&2; exit 3", NULL, RUN_CRASHED, "exited with status 3:\noops"},
		{"kill -SEGV $$", NULL, RUN_CRASHED, "killed by signal 11"},
		{"./missing", NULL, RUN_CRASHED, "status 127"},
		{"echo f 1 >out", "echo differs; false", RUN_WRONG_OUTPUT, "differs"},
		{"true", NULL, RUN_WRONG_OUTPUT, "did not leave it"},
		{": >out", NULL, RUN_WRONG_OUTPUT, "the profile out: "},
		{"mkfifo out", NULL, RUN_WRONG_OUTPUT, "did not leave it"},
	};
	BoardSpec board = test_board(NULL);

	scratch_write("payload/out", "left_by_the_build 5\n");
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		RunSpec spec = {.run = WORDS(cases[i].run),
				.verify = WORD(cases[i].verify),
				.profile = WORD("out")};
		g_auto(RunResult) result = run_once(&board, &spec, 1);

		assert_int_equal(result.outcome, cases[i].outcome);
		assert_contains(result.detail, cases[i].detail);
		assert_null(result.profile);
	}
}

TEST(a_run_past_its_limit_is_ended_even_while_it_floods_its_output)
{
	BoardSpec board = test_board(NULL);
	RunSpec spec = {
		.run = WORDS("trap '' TERM; yes"), .time_limit = 0.3, .profile = WORD("out")};
	g_auto(RunResult) result = run_once(&board, &spec, 1);

	assert_int_equal(result.outcome, RUN_TIMED_OUT);
	assert_contains(result.detail, "ran out of time");
	assert_in_range(strlen(result.detail), 1, 3000);
}

TEST(a_daemon_does_not_outlive_its_run)
{
	BoardSpec board = test_board(NULL);
	RunSpec spec = {.run = WORDS("setsid sh -c 'echo $$ >pid; exec sleep 600' &"
				     "until test -s pid; do sleep 0.01; done; echo f 1 >out"),
			.verify = WORD("! kill -0 $(cat pid)"),
			.profile = WORD("out")};
	g_auto(RunResult) result = run_once(&board, &spec, 1);

	assert_int_equal(result.outcome, RUN_OK);
}

static void check_runs_start_from_a_fresh_copy(const BoardSpec *board)
{
	RunSpec spec = {
		.run = WORDS("test ! -e litter && ./tool && test \"$(readlink link)\" = 'a b/c' &&"
			     "test -d empty && cat link >out && pwd >>\"$SCRATCH/folders\" &&"
			     "echo spoiled 1 >link && mkdir -p litter/deep && chmod 0 litter"),
		.profile = WORD("out")};
	RunRequest request = {&spec, scratch_path("tree"), "tree"};
	g_autoptr(BoardSession) session = board_open(board, NULL);

	scratch_shell(
		"rm -rf tree folders; mkdir -p 'tree/a b' tree/empty; cd tree; echo f 7 >'a b/c';"
		"ln -s 'a b/c' link; echo true >tool; chmod 555 tool");
	assert_non_null(session);
	for (int i = 0; i < 2; i++) {
		g_auto(RunResult) result = {0};

		assert_true(board_run(session, &request, &result, NULL));
		assert_string_equal(result.detail, "");
		assert_int_equal(samples_in(result.profile, "f"), 7);
	}
	scratch_shell("test $(sort -u folders | wc -l) = 1; grep -q 'f 7' tree/link");
}

TEST(every_run_starts_from_a_fresh_copy_at_one_path)
{
	BoardSpec local = test_board(NULL), remote = test_board("exec \"$@\"");

	check_runs_start_from_a_fresh_copy(&local);
	check_runs_start_from_a_fresh_copy(&remote);
}

static uint64_t bytes_sent_for(const BoardSpec *board, const RunSpec *spec)
{
	g_auto(RunResult) result = run_once(board, spec, 1);

	assert_string_equal(result.detail, "");
	return file_tree_size(scratch_path("sent"));
}

#define COUNTING_PREFIX "tee \"$SCRATCH/sent\" | \"$@\""

TEST(agent_payload_and_inputs_travel_once)
{
	BoardSpec board = test_board(COUNTING_PREFIX);
	RunSpec spec = {.run = WORDS("cmp big data/big && cmp big single && echo f 1 >out"),
			.inputs = WORDS(scratch_path("data"), scratch_path("single")),
			.profile = WORD("out")};

	scratch_shell("mkdir -p data; head -c 1000000 /dev/urandom >single; cp single payload/big;"
		      "ln -sf ../single data/big");
	assert_true(bytes_sent_for(&board, &spec) > 3000000);
	assert_true(bytes_sent_for(&board, &spec) < 10000);
	scratch_shell("touch single");
	assert_true(bytes_sent_for(&board, &spec) < 10000);
}

TEST(an_input_that_changed_on_either_side_is_sent_again)
{
	BoardSpec board = test_board(NULL);
	RunSpec spec = {.run = WORDS("cat input >out; echo f 99 >input"),
			.inputs = WORDS(scratch_write("input", "f 1\n")),
			.profile = WORD("out")};

	for (unsigned expected = 1; expected <= 2; expected++) {
		for (int i = 0; i < 2; i++) {
			g_auto(RunResult) result = run_once(&board, &spec, 1);
			assert_int_equal(samples_in(result.profile, "f"), expected);
		}
		scratch_write("input", "f 2\n");
	}
}

TEST(the_cache_keeps_to_its_limit_and_drops_the_oldest)
{
	BoardSpec board = test_board(COUNTING_PREFIX);
	RunSpec spec = {.run = WORDS("echo f 1 >out"), .profile = WORD("out")};
	static const struct {
		const char *input;
		bool is_sent;
	} steps[] = {{"a", true}, {"b", true},  {"a", false},
		     {"c", true}, {"a", false}, {"b", true}};

	board.cache_limit = 2500000;
	scratch_shell("for name in a b c; do head -c 1000000 /dev/urandom >$name; done");
	for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
		spec.inputs = WORDS(scratch_path(steps[i].input));
		assert_int_equal(bytes_sent_for(&board, &spec) > 1000000, steps[i].is_sent);
		assert_true(file_tree_size(scratch_path("work/bisect-cache")) <= board.cache_limit);
		g_usleep(20000); /* file times are as coarse as the kernel's tick */
	}
}

TEST(a_bad_input_is_an_error_and_no_outcome)
{
	BoardSpec board = test_board(NULL);
	RunSpec spec = {.run = WORDS("true"), .profile = WORD("out")};

	spec.inputs = WORDS(scratch_path("absent"));
	assert_run_fails(&board, &spec, ERROR_FAILED, "absent: No such file");
	scratch_write("payload/twin", "");
	spec.inputs = WORDS(scratch_write("twin", ""));
	assert_run_fails(&board, &spec, ERROR_FAILED, "twin has the name of");
}

TEST(runs_are_pinned_to_the_chosen_processor)
{
	BoardSpec board = test_board(NULL);
	g_autofree char *cpu = g_strdup_printf("%d", sched_getcpu());
	g_autofree char *name = g_strconcat("cpu", cpu, NULL);
	RunSpec spec = {.run = WORDS("sed -n 's/^Cpus_allowed_list:.\\(.*\\)/cpu\\1 1/p' "
				     "/proc/self/status >out"),
			.profile = WORD("out")};

	board.cpus = cpu;
	g_auto(RunResult) result = run_once(&board, &spec, 1);
	assert_int_equal(samples_in(result.profile, name), 1);
	board.cpus = WORD("1023");
	assert_run_fails(&board, &spec, ERROR_FAILED, "cannot pin to processors 1023");
}

TEST(a_board_serves_one_session_at_a_time_however_it_is_reached)
{
	BoardSpec first = test_board(NULL), second = test_board("exec \"$@\"");
	RunSpec spec = {.run = WORDS("echo f 1 >out"), .profile = WORD("out")};
	BoardSession *holder = board_open(&first, NULL);

	assert_non_null(holder);
	second.work_dir = WORD(scratch_path("work/another"));
	second.queue_timeout = 0.3;
	assert_run_fails(&second, &spec, ERROR_TRANSIENT, "another run still holds");
	assert_true(board_probe(&second, NULL));
	board_close(holder);
	g_auto(RunResult) result = run_once(&second, &spec, 1);
	assert_int_equal(result.outcome, RUN_OK);
}

TEST(a_work_folder_may_hold_quotes_and_the_name_of_the_node)
{
	BoardSpec board = test_board("SLURMD_NODENAME=b7 exec \"$@\"");
	RunSpec spec = {.run = WORDS("echo f 1 >out"), .profile = WORD("out")};

	board.work_dir = WORD(scratch_path("work/it's $HOME/%n"));
	g_auto(RunResult) result = run_once(&board, &spec, 1);
	assert_string_equal(result.environment.node, "b7");
	assert_true(
		g_file_test(scratch_path("work/it's $HOME/b7/bisect-cache"), G_FILE_TEST_IS_DIR));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BOARD_TEST(a_profile_benchmark_is_read_from_its_file),
		BOARD_TEST(invocations_and_passes_are_summed_without_the_warm_up),
		BOARD_TEST(each_failure_of_a_payload_has_its_outcome),
		BOARD_TEST(a_run_past_its_limit_is_ended_even_while_it_floods_its_output),
		BOARD_TEST(a_daemon_does_not_outlive_its_run),
		BOARD_TEST(every_run_starts_from_a_fresh_copy_at_one_path),
		BOARD_TEST(agent_payload_and_inputs_travel_once),
		BOARD_TEST(an_input_that_changed_on_either_side_is_sent_again),
		BOARD_TEST(the_cache_keeps_to_its_limit_and_drops_the_oldest),
		BOARD_TEST(a_bad_input_is_an_error_and_no_outcome),
		BOARD_TEST(runs_are_pinned_to_the_chosen_processor),
		BOARD_TEST(a_board_serves_one_session_at_a_time_however_it_is_reached),
		BOARD_TEST(a_work_folder_may_hold_quotes_and_the_name_of_the_node),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
