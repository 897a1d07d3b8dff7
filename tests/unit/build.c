/* Components: the cache, incremental builds and failures. */
#include "support/project.h"
#include "support/repository.h"
#include "support/unit.h"
#include "sys/file.h"

#define INSTALL "'build': 'echo >>$LEDGER; cp value $BISECT_PREFIX'"
#define COPY "'build': 'cp $BISECT_PREFIX/* .'"
#define THREE_VALUES "for n in 1 2 3; do echo $n >value; commit v$n; done"

static void build_and_expect(const Job *job, const char *revisions, const char *value)
{
	g_autoptr(BuildResult) result = project_build(job, revisions);

	assert_payload(result, "value", value);
}

static void assert_log(const char *log, const char *part)
{
	g_autofree char *path = g_build_filename(scratch_path("state"), log, NULL);
	g_autofree char *text = file_read_tail(path, 100);

	assert_contains(text, part);
}

TEST(a_commit_is_built_once_for_each_recipe)
{
	repository_script("once", THREE_VALUES);
	g_autoptr(Job) job = project_job("once", INSTALL, COPY, "");

	build_and_expect(job, "v1", "1\n");
	build_and_expect(job, "v2", "2\n");
	build_and_expect(job, "v1", "1\n");
	assert_ledger(job, 2);

	g_autoptr(Job) other = project_job("once", INSTALL ", 'env': {'FLAGS': '-Os'}", COPY, "");
	build_and_expect(other, "v1", "1\n");
	assert_ledger(job, 3);
	scratch_shell("test $(ls state/builders/0/trees | wc -l) = 1");

	g_autoptr(BuildResult) fresh =
		project_try((BuildRequest){.job = other, .fresh = true}, "v1", NULL);
	assert_int_equal(fresh->component_builds, 1);
}

TEST(the_cache_drops_what_was_used_longest_ago)
{
	repository_script("limit", THREE_VALUES);
	g_autoptr(Job) job = project_job("limit", INSTALL, COPY, "'cache_limit': 5");

	build_and_expect(job, "v1", "1\n");
	build_and_expect(job, "v2", "2\n");
	build_and_expect(job, "v1", "1\n");
	build_and_expect(job, "v3", "3\n");
	scratch_shell("test $(ls state/prefixes | wc -l) = 2");
	build_and_expect(job, "v1", "1\n");
	assert_ledger(job, 3);
	build_and_expect(job, "v2", "2\n");
	assert_ledger(job, 4);
}

TEST(a_damaged_cache_entry_is_built_again)
{
	repository_script("damaged", THREE_VALUES);
	g_autoptr(Job) job = project_job("damaged", INSTALL, COPY, "");

	build_and_expect(job, "v1", "1\n");
	scratch_shell("truncate -s 0 state/prefixes/*/files/value");
	build_and_expect(job, "v1", "1\n");
	assert_ledger(job, 2);
}

TEST(make_rebuilds_only_what_changed)
{
	repository_script("make",
			  "printf 'out: value\\n\\techo >>$$LEDGER; cp value out\\n' >Makefile\n"
			  "echo 1 >value; commit v1; touch README; commit docs\n"
			  "echo 2 >value; commit v2");
	g_autoptr(Job) job =
		project_job("make", "'build': 'make && cp out $BISECT_PREFIX/value'", COPY, "");

	build_and_expect(job, "v1", "1\n");
	build_and_expect(job, "docs", "1\n");
	assert_ledger(job, 1);
	build_and_expect(job, "v2", "2\n");
	assert_ledger(job, 2);
}

TEST(a_stale_file_does_not_make_a_commit_broken)
{
	repository_script("stale", THREE_VALUES);
	g_autoptr(Job) job = project_job(
		"stale", "'build': 'mkdir made ../beside && cp value $BISECT_PREFIX'", COPY, "");

	build_and_expect(job, "v1", "1\n");
	g_autoptr(BuildResult) result = project_build(job, "v2");
	assert_payload(result, "value", "2\n");
	assert_int_equal(result->component_builds, 2);
	assert_log(result->component_logs[0], "once more, from a clean tree");
}

TEST(a_stale_compiler_does_not_make_a_benchmark_broken)
{
	repository_script("compiler", THREE_VALUES);
	g_autoptr(Job) job = project_job(
		"compiler", "'build': '[ -e old ] || cp value old; cp old value $BISECT_PREFIX'",
		"'build': 'cp $BISECT_PREFIX/* . && cmp old value'", "");

	build_and_expect(job, "v1", "1\n");
	build_and_expect(job, "v2", "2\n");
}

TEST(a_broken_commit_is_a_result_with_its_cause)
{
	repository_script("broken", "echo 1 >value; commit v1; git rm -q value; commit v2");
	g_autoptr(Job) job = project_job("broken",
					 "'build': 'echo >>$LEDGER; cp value $BISECT_PREFIX || { "
					 "echo error: x; echo Stop; exit 3; }'",
					 COPY, "");

	build_and_expect(job, "v1", "1\n");
	g_autoptr(BuildResult) result = project_build(job, "v2");
	assert_string_equal(result->failed_component, "cc");
	assert_int_equal(result->benchmarks[0].outcome, BUILD_FAILED);
	assert_string_equal(result->benchmarks[0].reason,
			    "the build of cc exited with status 3: error: x");
	assert_log(result->benchmarks[0].log, "Stop");
	/* The tree was clean, so there was nothing to try again. */
	assert_ledger(job, 2);
}

TEST(a_build_that_hangs_runs_out_of_time)
{
	repository_script("hangs", THREE_VALUES);
	g_autoptr(Job) job =
		project_job("hangs", "'build': 'sleep 600'", COPY, "'time_limits': {'build': 0.2}");
	g_autoptr(BuildResult) result = project_build(job, "v1");

	assert_int_equal(result->benchmarks[0].outcome, BUILD_TIMED_OUT);
}

TEST(faults_of_the_machine_do_not_count_against_a_commit)
{
	static const char *const commands[] = {"'build': 'kill -KILL $$'",
					       "'build': 'LC_ALL=C cat value >/dev/full'"};

	repository_script("faults", THREE_VALUES);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		g_autoptr(Job) job = project_job("faults", commands[i], COPY, "");
		g_autoptr(GError) error = NULL;

		assert_null(project_try((BuildRequest){.job = job}, "v1", &error));
		assert_true(error_is(error, ERROR_TRANSIENT));
	}
}

TEST(a_later_component_is_rebuilt_when_an_earlier_one_changes)
{
	repository_script("first", THREE_VALUES);
	repository_script("libc", "commit l1; commit l2");
	g_autoptr(Job) job = project_job(
		"first",
		INSTALL
		"}, {'name': 'libc', 'repo': 'libc', 'build':"
		" '[ -e object ] || cp $BISECT_PREFIX/value object; cp object $BISECT_PREFIX'",
		"'build': 'cp $BISECT_PREFIX/object value'", "");

	build_and_expect(job, "v1 l1", "1\n");
	build_and_expect(job, "v1 l2", "1\n");
	assert_ledger(job, 1);
	build_and_expect(job, "v2 l2", "2\n");
}

#define AND(name, members) "}, {'name': '" name "', 'repo': '" name "', " members

TEST(a_component_is_rebuilt_only_for_what_it_needs)
{
	repository_script("base", THREE_VALUES);
	repository_script("lib", THREE_VALUES);
	repository_script("tool", THREE_VALUES);
	g_autoptr(Job) job = project_job(
		"base",
		"'build': 'cp value $BISECT_PREFIX/base'" //
		AND("lib", "'needs': [], 'build': 'cp value $BISECT_PREFIX/lib'") AND(
			"tool",
			"'needs': 'cc', 'build':"
			" 'echo >>$LEDGER; cat $BISECT_PREFIX/* value >t; cp t $BISECT_PREFIX'"),
		"'build': 'cat $BISECT_PREFIX/* | xargs >value'", "");

	/* The tool copies all that it can see, which never includes the library. */
	build_and_expect(job, "v1 v2 v3", "1 2 1 3\n");
	build_and_expect(job, "v1 v3 v3", "1 3 1 3\n");
	assert_ledger(job, 1);
	build_and_expect(job, "v2 v3 v3", "2 3 2 3\n");
	assert_ledger(job, 2);
}

TEST(a_build_that_reads_what_it_does_not_need_fails_and_the_log_says_why)
{
	repository_script("hidden", THREE_VALUES);
	repository_script("user", THREE_VALUES);
	g_autoptr(Job) job = project_job(
		"hidden", INSTALL AND("user", "'needs': [], 'build': 'cat $BISECT_PREFIX/value'"),
		COPY, "");
	g_autoptr(BuildResult) result = project_build(job, "v1 v1");

	assert_string_equal(result->failed_component, "user");
	assert_log(result->component_logs[1], "held nothing of cc: see the \"needs\" of user");
}

TEST(a_broken_component_does_not_rebuild_what_it_does_not_need)
{
	repository_script("slow", THREE_VALUES);
	repository_script("breaks", "touch file; commit v1; git rm -q file; commit v2");
	g_autoptr(Job) job =
		project_job("slow",
			    "'build': 'echo >>$LEDGER; touch object; cp value $BISECT_PREFIX'" //
			    AND("breaks", "'needs': [], 'build': 'touch object; cat file'"),
			    COPY, "");

	build_and_expect(job, "v1 v1", "1\n");
	g_autoptr(BuildResult) result = project_build(job, "v2 v2");
	assert_string_equal(result->failed_component, "breaks");
	assert_log(result->component_logs[1], "once more, from a clean tree");
	assert_ledger(job, 2);
}

/* The second round comes from the cache; without one, it is all built again. */
TEST(all_that_a_build_does_to_the_prefix_is_kept)
{
	static const char *const limits[] = {"", "'cache_limit': 0"};

	repository_script("under", THREE_VALUES);
	repository_script("over", THREE_VALUES);
	repository_script("apart", THREE_VALUES);
	for (size_t i = 0; i < 2 * G_N_ELEMENTS(limits); i++) {
		g_autoptr(Job) job = project_job(
			"under",
			"'build': 'cd $BISECT_PREFIX; mkdir d; echo a | tee gone kept same >d/f'" //
			AND("over", "'build': 'cd $BISECT_PREFIX; rm -r gone d; mkdir empty;"
				    " ln -s kept d; echo b >same; touch -r kept same'")
				AND("apart",
				    "'needs': 'cc', 'build': 'echo c >$BISECT_PREFIX/new'"),
			"'build': '(cd $BISECT_PREFIX; echo * $(cat d same new)) >value'",
			limits[i / 2]);

		build_and_expect(job, "v1 v1 v1", "d empty kept new same a b c\n");
	}
}

TEST(an_endless_log_keeps_its_ends)
{
	repository_script("talks", THREE_VALUES);
	g_autoptr(Job) job =
		project_job("talks", "'build': 'yes | head -c 20000000; seq 41 42'", COPY, "");
	g_autoptr(BuildResult) result = project_build(job, "v1");
	g_autofree char *log =
		g_build_filename(scratch_path("state"), result->component_logs[0], NULL);

	assert_in_range(file_tree_size(log), 16 << 20, 17 << 20);
	assert_log(result->component_logs[0], "y\n41\n42\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_commit_is_built_once_for_each_recipe),
		cmocka_unit_test(the_cache_drops_what_was_used_longest_ago),
		cmocka_unit_test(a_damaged_cache_entry_is_built_again),
		cmocka_unit_test(make_rebuilds_only_what_changed),
		cmocka_unit_test(a_stale_file_does_not_make_a_commit_broken),
		cmocka_unit_test(a_stale_compiler_does_not_make_a_benchmark_broken),
		cmocka_unit_test(a_broken_commit_is_a_result_with_its_cause),
		cmocka_unit_test(a_build_that_hangs_runs_out_of_time),
		cmocka_unit_test(faults_of_the_machine_do_not_count_against_a_commit),
		cmocka_unit_test(a_later_component_is_rebuilt_when_an_earlier_one_changes),
		cmocka_unit_test(a_component_is_rebuilt_only_for_what_it_needs),
		cmocka_unit_test(
			a_build_that_reads_what_it_does_not_need_fails_and_the_log_says_why),
		cmocka_unit_test(a_broken_component_does_not_rebuild_what_it_does_not_need),
		cmocka_unit_test(all_that_a_build_does_to_the_prefix_is_kept),
		cmocka_unit_test(an_endless_log_keeps_its_ends),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
