#include "support/unit.h"
#include "sys/lock.h"
#include "sys/process.h"
#include "sys/text.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHELL(script) ((const char *const[]){"sh", "-c", script, NULL})

static void assert_text(char *owned, const char *expected)
{
	assert_non_null(owned);
	assert_string_equal(owned, expected);
	g_free(owned);
}

TEST(a_command_gets_its_input_and_environment)
{
	g_autoptr(GBytes) input = g_bytes_new_static("in", 2);
	const Command command = {
		.argv = SHELL("cat; printf \"$A${HOME-gone}\"; echo no >&2; exit 3"),
		.env = (const char *const[]){"A=b=c", "HOME", NULL},
		.input = input};
	g_auto(CommandResult) result = {0};

	assert_true(command_run(&command, &result, NULL));
	assert_string_equal(result.output->str, "inb=cgone");
	assert_string_equal(result.errors->str, "no\n");
	assert_int_equal(result.exit_status, 3);
}

TEST(a_missing_program_is_named)
{
	g_autoptr(GError) error = NULL;

	assert_null(command_capture(&(Command){(const char *const[]){"no-such", NULL}}, &error));
	assert_contains(error->message, "cannot start no-such");
}

TEST(a_daemonised_grandchild_does_not_survive)
{
	const Command command = {SHELL("setsid sleep 600 & echo $!")};
	g_autofree char *pid = command_capture(&command, NULL);

	assert_true(atoi(pid) > 1);
	assert_int_equal(kill(atoi(pid), 0), -1);
}

TEST(limits_stop_a_command)
{
	g_auto(CommandResult) slow = {0}, wordy = {0};

	assert_true(command_run(&(Command){SHELL("sleep 600"), .time_limit = 0.05}, &slow, NULL));
	assert_true(slow.timed_out);
	assert_true(command_run(&(Command){SHELL("yes"), .output_limit = 10}, &wordy, NULL));
	assert_true(wordy.truncated);
	assert_int_equal(wordy.output->len, 10);
}

TEST(a_lock_is_held_until_the_commands_of_a_killed_process_are_gone)
{
	const char *lock_path = scratch_path("lock"), *pid_path = scratch_path("pid");
	pid_t holder = fork();

	if (holder == 0) {
		lock_take(lock_path, NULL);
		command_capture(&(Command){SHELL("echo $$ >new; mv new pid; exec sleep 600"),
					   .folder = scratch_path("")},
				NULL);
		_exit(0);
	}
	while (access(pid_path, F_OK) != 0)
		g_usleep(1000);
	assert_true(lock_is_held(lock_path));
	kill(holder, SIGKILL);
	waitpid(holder, NULL, 0);

	G_GNUC_UNUSED g_auto(Fd) lock = lock_take(lock_path, NULL);
	g_autofree char *pid = file_read(pid_path, 100, NULL, NULL);
	assert_int_equal(kill(atoi(pid), 0), -1);
}

TEST(a_tree_is_copied_with_its_links_and_removed_without_following_them)
{
	scratch_shell(
		"mkdir -p a/b kept; echo x >a/b/f; touch kept/k; ln -s ../kept a/l; chmod 555 a/b");
	assert_true(file_copy_tree(scratch_path("a"), scratch_path("c"), NULL));

	g_auto(GStrv) paths = file_list_tree(scratch_path("c"), NULL);
	assert_text(g_strjoinv(" ", paths), "b/f l");
	assert_true(file_remove_tree(scratch_path("c"), NULL));
	scratch_shell("test ! -e c; test -e kept/k");
}

TEST(reading_keeps_to_its_limits)
{
	const char *path = scratch_write("log", "one\ntwo\nthree\n");

	assert_null(file_read(path, 5, NULL, NULL));
	assert_text(file_read_tail(path, 2), "two\nthree");
}

TEST(untrusted_text_is_made_harmless)
{
	assert_text(text_clean("caf\xe9\033[2J\r\n"), "caf\xc3\xa9 [2J\n");
	assert_text(text_clean_line("a\nbcdefgh", 6), "a b...");
	assert_text(text_redact("https://me:p@ss@host/a@b ssh://git@host"),
		    "https://***@host/a@b ssh://git@host");
}

TEST(text_reads_the_same_however_it_was_saved)
{
	assert_text(text_decode("\xef\xbb\xbf{}", 5, NULL), "{}");
	assert_text(text_decode("\xff\xfe{\0}\0", 6, NULL), "{}");
	assert_text(text_decode("\xe9", 1, NULL), "\xc3\xa9");
	assert_text(text_decode("\xfe\xff\0{\0}", 6, NULL), "{}");
	assert_text(text_decode("{\0}\0", 4, NULL), "{}");
	assert_text(text_decode("\0{\0}", 4, NULL), "{}");
	assert_text(text_unmark("\xe9", 1, NULL), "\xe9");
	assert_null(text_decode("ab\0c", 4, NULL));
}

TEST(a_misspelling_finds_its_word)
{
	const char *const words[] = {"build", "run", NULL};

	assert_string_equal(text_nearest("rnu", words), "run");
	assert_null(text_nearest("colour", words));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_command_gets_its_input_and_environment),
		cmocka_unit_test(a_missing_program_is_named),
		cmocka_unit_test(a_daemonised_grandchild_does_not_survive),
		cmocka_unit_test(limits_stop_a_command),
		cmocka_unit_test(a_lock_is_held_until_the_commands_of_a_killed_process_are_gone),
		cmocka_unit_test(
			a_tree_is_copied_with_its_links_and_removed_without_following_them),
		cmocka_unit_test(reading_keeps_to_its_limits),
		cmocka_unit_test(untrusted_text_is_made_harmless),
		cmocka_unit_test(text_reads_the_same_however_it_was_saved),
		cmocka_unit_test(a_misspelling_finds_its_word),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
