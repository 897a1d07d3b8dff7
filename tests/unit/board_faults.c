/* A fault of the board is an error, never an outcome, and leaves no process behind. */
#include "support/board.h"

#include "sys/file.h"
#include "sys/interrupt.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Only reached by a test that is failing anyway. */
enum { GIVE_UP_SECONDS = 120 };

#define NOTE_PIDS "setsid sleep 600 & echo $$ $! $PPID >pids; mv pids \"$SCRATCH/work\"; "

static const char *const quick_run[] = {"seq -f 'f%g 1' 2000 >out", NULL};
static const RunSpec quick = {.run = (char **)quick_run, .profile = WORD("out")};

static void wait_until(const char *condition)
{
	g_autofree char *script = g_strdup_printf(
		"for i in $(seq %d); do if %s; then exit; fi; sleep 0.05; done; false",
		20 * GIVE_UP_SECONDS, condition);

	scratch_shell(script);
}

/* Where no init reaps them, zombies stay. */
static void assert_noted_processes_end(void)
{
	scratch_shell("test -s work/pids");
	wait_until("! ps -o stat= -p \"$(cat work/pids)\" | grep -qv Z");
}

static void assert_board_recovers(void)
{
	BoardSpec board = test_board("exec \"$@\"");
	g_auto(RunResult) result = run_once(&board, &quick, 1);

	assert_int_equal(samples_in(result.profile, NULL), 2000);
}

TEST(a_board_that_is_down_says_why)
{
	BoardSpec board = test_board("echo 'No route to host' >&2; exit 255");

	assert_run_fails(&board, &quick, ERROR_TRANSIENT,
			 "cannot connect (sh exited with status 255): No route to host");
	assert_false(board_probe(&board, NULL));
}

TEST(a_prefix_that_cannot_work_is_explained)
{
	BoardSpec board = test_board("exec \"$@\" </dev/null");

	assert_run_fails(&board, &quick, ERROR_TRANSIENT, "must pass standard input on");
	board = test_board("\"$@\" | sed -u 's/$/\\r/'");
	assert_run_fails(&board, &quick, ERROR_FAILED, "is a terminal");
	board = test_board("exec yes");
	assert_run_fails(&board, &quick, ERROR_FAILED, "not a shell");
	board.exec = WORDS("no-such-prefix");
	assert_run_fails(&board, &quick, ERROR_FAILED, "cannot start no-such-prefix");
}

TEST(a_login_banner_and_a_prefix_that_parses_again_do_no_harm)
{
	BoardSpec board = test_board(
		"printf 'Welcome\\n\\1\\0no line end'; echo noise >&2; exec sh -c \"$*\"");
	g_auto(RunResult) result = run_once(&board, &quick, 1);

	assert_int_equal(result.outcome, RUN_OK);
}

TEST(an_architecture_without_an_agent_is_named)
{
	BoardSpec board = test_board("PATH=$SCRATCH/bin:$PATH exec \"$@\"");

	scratch_shell("mkdir -p bin; echo 'echo vax' >bin/uname; chmod +x bin/uname");
	assert_run_fails(&board, &quick, ERROR_FAILED, "there is no agent for vax");
}

TEST(a_damaged_agent_is_replaced)
{
	assert_board_recovers();
	scratch_shell("for agent in work/bisect-agent-*; do head -c 5000 $agent >cut; cat cut "
		      ">$agent; done");
	assert_board_recovers();
}

TEST(a_board_that_never_answers_is_given_up)
{
	BoardSpec board = test_board("mkdir \"$SCRATCH/work\"; trap '' TERM; sleep 600 & echo $$ "
				     "$! >\"$SCRATCH/work/pids\"; wait");

	board.connect_timeout = 1;
	assert_run_fails(&board, &quick, ERROR_TRANSIENT, "no answer for 1 s");
	assert_noted_processes_end();
}

TEST(a_board_that_hangs_during_a_run_is_given_up)
{
	BoardSpec board = test_board("exec \"$@\"");
	RunSpec spec = {.run = WORDS(NOTE_PIDS "kill -STOP $PPID; wait"), .profile = WORD("out")};

	board.connect_timeout = 3;
	assert_run_fails(&board, &spec, ERROR_TRANSIENT, "no answer for 3 s");
	assert_noted_processes_end();
	assert_board_recovers();
}

TEST(a_run_may_be_silent_for_longer_than_a_board)
{
	BoardSpec board = test_board("exec \"$@\"");
	RunSpec spec = {.run = WORDS("sleep 7; echo f 1 >out"), .profile = WORD("out")};

	board.connect_timeout = 3;
	g_auto(RunResult) result = run_once(&board, &spec, 1);
	assert_int_equal(result.outcome, RUN_OK);
}

TEST(a_board_that_goes_down_during_a_run_does_not_make_it_a_crash)
{
	static const char *const runs[] = {
		NOTE_PIDS "kill -KILL $PPID; wait",
		NOTE_PIDS "kill -KILL $(ps -o ppid= -p $PPID); wait",
		NOTE_PIDS "kill -TERM $PPID $$", /* as a shutdown does */
	};

	for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
		BoardSpec board = test_board("exec \"$@\"");
		RunSpec spec = {.run = WORDS(runs[i]), .profile = WORD("out")};

		assert_run_fails(&board, &spec, ERROR_TRANSIENT, "");
		assert_noted_processes_end();
	}
	assert_board_recovers();
}

TEST(a_reply_cut_short_anywhere_gives_no_result)
{
	static const int lengths[] = {0, 5, 32, 38, 45, 60, 200, 5000, 14000};

	assert_board_recovers();
	for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
		/* Like srun when its node dies, the prefix reports success. */
		g_autofree char *prefix = g_strdup_printf(
			"trap 'exit 0' TERM; \"$@\" | { dd bs=1 count=%d 2>/dev/null; kill 0; }",
			lengths[i]);
		BoardSpec board = test_board(prefix);

		assert_run_fails(&board, &quick, ERROR_TRANSIENT, "exited with status 0");
	}
	assert_board_recovers();
}

TEST(an_upload_cut_short_is_not_kept)
{
	BoardSpec board = test_board("dd bs=1 count=20000 2>/dev/null | \"$@\"");

	scratch_shell("head -c 300000 /dev/urandom >payload/big");
	assert_run_fails(&board, &quick, ERROR_TRANSIENT, "cannot upload the agent");
	scratch_shell("test -z \"$(ls work)\"");
	assert_true(board_probe((BoardSpec[]){test_board("exec \"$@\"")}, NULL));

	board = test_board("dd bs=1 count=20000 2>/dev/null | \"$@\"");
	assert_run_fails(&board, &quick, ERROR_TRANSIENT, "the connection was lost");
	board = test_board("exec \"$@\"");
	RunSpec spec = {.run = WORDS("cmp big \"$SCRATCH/payload/big\" && echo f 1 >out"),
			.profile = WORD("out")};
	g_auto(RunResult) result = run_once(&board, &spec, 1);
	assert_int_equal(result.outcome, RUN_OK);
}

TEST(a_full_disk_is_the_fault_of_the_board)
{
	BoardSpec board = test_board("exec unshare -rm sh -c 'mount -t tmpfs -o size=4m none "
				     "\"$SCRATCH/work\" && exec sh'");
	RunSpec spec = {.run = WORDS("cat /dev/zero >filler 2>/dev/null"), .profile = WORD("out")};

	assert_true(file_make_folder(scratch_path("work"), NULL));
	if (!board_probe(&board, NULL)) {
		print_message("a small disk needs user namespaces\n");
		skip();
	}
	assert_run_fails(&board, &spec, ERROR_TRANSIENT, "the disk filled up");
	scratch_shell("head -c 5000000 /dev/zero >payload/big");
	assert_run_fails(&board, &quick, ERROR_TRANSIENT, "No space left");
	board = test_board("exec unshare -rm sh -c 'mount -t tmpfs -o size=100k none "
			   "\"$SCRATCH/work\" && exec sh'");
	assert_run_fails(&board, &quick, ERROR_TRANSIENT, "cannot upload the agent");
}

static pid_t start_endless_run(BoardSpec board)
{
	RunSpec spec = {.run = WORDS(NOTE_PIDS "wait"), .profile = WORD("out")};
	RunRequest request = {&spec, scratch_path("payload"), "payload"};

	unlink(scratch_path("work/pids"));
	pid_t host = fork();
	if (host == 0) {
		GError *error = NULL;
		RunResult result;

		interrupt_catch();
		BoardSession *session = board_open(&board, &error);
		if (session)
			board_run(session, &request, &result, &error);
		board_close(session);
		_exit(error_is(error, ERROR_INTERRUPTED) ? EXIT_SUCCESS : EXIT_FAILURE);
	}
	wait_until("test -s work/pids");
	return host;
}

TEST(a_host_that_is_stopped_or_killed_takes_its_run_along)
{
	static const int signals[] = {SIGINT, SIGKILL};

	for (size_t i = 0; i < 2 * G_N_ELEMENTS(signals); i++) {
		pid_t host = start_endless_run(test_board(i % 2 ? "cat | \"$@\"" : NULL));
		int status;

		kill(host, signals[i / 2]);
		waitpid(host, &status, 0);
		assert_int_equal(status, signals[i / 2] == SIGINT ? 0 : SIGKILL);
		assert_noted_processes_end();
	}
	assert_board_recovers();
}

TEST(a_board_that_hears_nothing_ends_its_run)
{
	BoardSpec board = test_board("exec \"$@\"");

	board.connect_timeout = 2;
	pid_t host = start_endless_run(board);
	kill(host, SIGSTOP);
	assert_noted_processes_end();
	kill(host, SIGKILL);
	waitpid(host, NULL, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BOARD_TEST(a_board_that_is_down_says_why),
		BOARD_TEST(a_prefix_that_cannot_work_is_explained),
		BOARD_TEST(a_login_banner_and_a_prefix_that_parses_again_do_no_harm),
		BOARD_TEST(an_architecture_without_an_agent_is_named),
		BOARD_TEST(a_damaged_agent_is_replaced),
		BOARD_TEST(a_board_that_never_answers_is_given_up),
		BOARD_TEST(a_board_that_hangs_during_a_run_is_given_up),
		BOARD_TEST(a_run_may_be_silent_for_longer_than_a_board),
		BOARD_TEST(a_board_that_goes_down_during_a_run_does_not_make_it_a_crash),
		BOARD_TEST(a_reply_cut_short_anywhere_gives_no_result),
		BOARD_TEST(an_upload_cut_short_is_not_kept),
		BOARD_TEST(a_full_disk_is_the_fault_of_the_board),
		BOARD_TEST(a_host_that_is_stopped_or_killed_takes_its_run_along),
		BOARD_TEST(a_board_that_hears_nothing_ends_its_run),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
