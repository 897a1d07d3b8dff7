/* Benchmarks: what their builds see, and what becomes of what they leave. */
#include "code/map.h"
#include "support/project.h"
#include "support/repository.h"
#include "support/unit.h"

#define INSTALL "'build': 'cp value $BISECT_PREFIX'"
#define TWO_VALUES "for n in 1 2; do echo $n >value; commit v$n; done"

TEST(commits_that_change_only_a_stamp_share_a_payload)
{
	repository_script("stamp", "echo 'int main(void) { return 1; }' >main.c; commit one\n"
				   "commit same; sed -i s/1/2/ main.c; commit other");
	g_autoptr(Job) job = project_job(
		"stamp", "'build': 'cp main.c $BISECT_PREFIX'",
		"'build': 'cc -Wl,--build-id=0x$BISECT_COMMIT $BISECT_PREFIX/main.c -o main'", "");
	g_autoptr(BuildResult) one = project_build(job, "one"), same = project_build(job, "same");
	g_autoptr(BuildResult) other = project_build(job, "other");
	g_autofree char *path =
		g_strdup_printf("state/payloads/%s/code.json", one->benchmarks[0].identity);
	g_autoptr(CodeMap) map = code_map_load(scratch_path(path), NULL);

	assert_string_equal(one->benchmarks[0].identity, same->benchmarks[0].identity);
	assert_string_not_equal(one->benchmarks[0].identity, other->benchmarks[0].identity);
	assert_non_null(code_map_find(map, "main", "main"));
}

TEST(every_slot_builds_at_the_same_path)
{
	repository_script("slots", "commit v1; commit v2");
	g_autoptr(Job) job =
		project_job("slots", "'build': 'pwd -P >$BISECT_PREFIX/where'",
			    "'build': 'cp $BISECT_PREFIX/where .; pwd -P >>where; id -u >>where'",
			    "'builders': {'count': 2}");

	if (build_slot_count(job) == 1) {
		print_message("mount namespaces are not allowed here\n");
		skip();
		return;
	}
	g_autoptr(BuildResult) first = project_build(job, "v1");
	g_autoptr(BuildResult) second =
		project_try((BuildRequest){.job = job, .slot = 1}, "v2", NULL);
	assert_int_equal(second->component_builds, 1);
	assert_string_equal(first->benchmarks[0].identity, second->benchmarks[0].identity);
	scratch_shell("grep -q /builders/0/ state/builders/1/prefix/where");
}

TEST(settings_are_expanded_and_secrets_withheld)
{
	g_setenv("TEST_PASSWORD", "secret", TRUE);
	repository_script("settings", TWO_VALUES);
	g_autoptr(Job) job = project_job(
		"settings", INSTALL,
		"'env': {'A': "
		"'${BISECT_BENCHMARK}:$ORIGIN:$$HOME:${UNSET_IN_TESTS}:$BISECT_BENCHMARK'},"
		" 'build': 'echo $A $TEST_PASSWORD $SOURCE_DATE_EPOCH >seen'",
		"'mail': {'dry_run': true, 'from': 'a@example.org', 'to': 'b@example.org',"
		" 'user': 'u', 'password_env': 'TEST_PASSWORD'}");
	g_autoptr(BuildResult) result = project_build(job, "v1");

	assert_payload(result, "seen", "b:$ORIGIN:$HOME::b 315532800\n");
}

TEST(a_link_into_the_prefix_becomes_a_copy)
{
	repository_script("links", TWO_VALUES);
	g_autoptr(Job) job = project_job(
		"links", "'build': 'cp value $BISECT_PREFIX; ln -s value $BISECT_PREFIX/v'",
		"'build': 'ln -s $BISECT_PREFIX/v copy; ln -s copy alias'", "");
	g_autoptr(BuildResult) one = project_build(job, "v1"), two = project_build(job, "v2");

	assert_payload(one, "alias", "1\n");
	assert_payload(two, "alias", "2\n");
}

TEST(artifacts_are_packed_and_leave_the_payload)
{
	repository_script("kept", TWO_VALUES);
	g_autoptr(Job) job = project_job(
		"kept", INSTALL,
		"'artifacts': ['*.s', 'temps/'], 'build': 'mkdir temps deep; echo x >program;"
		" cp $BISECT_PREFIX/value deep/a.s; touch temps/a.i'",
		"");
	g_autoptr(BuildResult) one = project_build(job, "v1"), two = project_build(job, "v2");
	g_autofree char *script = g_strdup_printf(
		"mkdir unpacked && tar -C unpacked --strip-components=1 -xzf state/%s",
		two->benchmarks[0].artifacts);

	assert_string_equal(one->benchmarks[0].identity, two->benchmarks[0].identity);
	scratch_shell(script);
	assert_file("unpacked/deep/a.s", "2\n");
	assert_file("unpacked/temps/a.i", "");
	scratch_shell("test ! -e unpacked/program");
}

TEST(a_build_that_does_not_repeat_is_warned_of)
{
	repository_script("random", TWO_VALUES);
	scratch_write("path.c", "#define TEXT(x) #x\n#define OF(x) TEXT(x)\n"
				"const char *path = OF(PREFIX) \"/%s.so\";\nint main(void) {}\n");
	g_autoptr(Job) job = project_job(
		"random", INSTALL,
		"'build': 'echo >>$LEDGER; wc -l <$LEDGER >count'},"
		" {'name': 'steady', 'run': 'true', 'build': 'pwd >where'},"
		" {'name': 'flaky', 'run': 'true', 'build': 'touch a; mkdir $LEDGER.once'},"
		" {'name': 'outside', 'run': 'true', 'profile': 'out', 'build': '"
		"cp /bin/true $BISECT_PREFIX; cc -DPREFIX=$BISECT_PREFIX $BISECT_JOB_DIR/path.c'",
		"");
	g_autoptr(BuildResult) result =
		project_try((BuildRequest){.job = job, .check_reproducible = true}, "v1", NULL);

	assert_payload(result, "count", "1\n");
	assert_contains(result->benchmarks[0].warning, "not reproducible (count");
	assert_true(result->benchmarks[0].varies);
	assert_null(result->benchmarks[1].warning);
	assert_contains(result->benchmarks[2].warning, "the second time");
	assert_false(result->benchmarks[2].varies);
	assert_contains(result->benchmarks[3].warning, "names the folder");
	assert_false(result->benchmarks[3].varies);
}

TEST(one_benchmark_can_fail_alone)
{
	repository_script("alone", TWO_VALUES);
	g_autoptr(Job) job = project_job(
		"alone", INSTALL,
		"'build': 'false'}, {'name': 'empty', 'run': 'true', 'build': 'true'", "");
	g_autoptr(BuildResult) result = project_build(job, "v1");

	assert_null(result->failed_component);
	assert_int_equal(result->benchmarks[0].outcome, BUILD_FAILED);
	assert_int_equal(result->benchmarks[1].outcome, BUILD_OK);
	assert_contains(result->benchmarks[1].warning, "left nothing");
}

TEST(a_source_that_was_edited_stops_the_build)
{
	scratch_write("program.c", "one");
	repository_script("edited", TWO_VALUES);
	g_autoptr(Job) job =
		project_job("edited", INSTALL, "'build': 'cp $BISECT_JOB_DIR/program.c .'", "");
	g_autoptr(GError) error = NULL;

	scratch_write("program.c", "two");
	assert_null(project_try((BuildRequest){.job = job}, "v1", &error));
	assert_contains(error->message, "program.c has changed since the job was loaded");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(commits_that_change_only_a_stamp_share_a_payload),
		cmocka_unit_test(every_slot_builds_at_the_same_path),
		cmocka_unit_test(settings_are_expanded_and_secrets_withheld),
		cmocka_unit_test(a_link_into_the_prefix_becomes_a_copy),
		cmocka_unit_test(artifacts_are_packed_and_leave_the_payload),
		cmocka_unit_test(a_build_that_does_not_repeat_is_warned_of),
		cmocka_unit_test(one_benchmark_can_fail_alone),
		cmocka_unit_test(a_source_that_was_edited_stops_the_build),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
