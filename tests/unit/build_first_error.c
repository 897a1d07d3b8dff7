#include "build/first_error.h"
#include "support/unit.h"

/* Each ~ stands for 300 lines of other jobs. */
static void assert_cause(const char *log, const char *expected)
{
	g_autoptr(GString) text = g_string_new(log), others = g_string_new(NULL);

	for (int i = 0; i < 300; i++)
		g_string_append_printf(others, "cc -Werror -c error%d.c\n", i);
	g_string_replace(text, "~", others->str, 0);

	g_autofree char *cause = build_first_error(scratch_write("log", text->str), "[own] ");
	assert_string_equal(cause, expected);
}

TEST(the_error_that_stopped_the_build_is_found_among_other_jobs)
{
	assert_cause("~a.c:1: error: first\na.c:2: error: second\nmake[1]: *** [a.o] Error 1\n"
		     "~b.c:1: error: later\nmake: *** [all] Error 2\n",
		     "a.c:1: error: first");
	assert_cause("~sh: bison: not found\nmake: *** [y.c] Error 127\n~", "sh: bison: not found");
	assert_cause("~make: *** No rule to make target 'x'.  Stop.\n~",
		     "make: *** No rule to make target 'x'.  Stop.");
	assert_cause("~FAILED: a.o\ncc a.c\na.c:1: error: first\n~FAILED: b.o\nb.c: error: later\n",
		     "a.c:1: error: first");
	assert_cause("error[E0308]: mismatched types\n~done\n", "error[E0308]: mismatched types");
}

TEST(what_only_looks_like_an_error_is_passed_over)
{
	assert_cause("probe.c: error: expected\n~a.c: warning: 'error:' is odd\n"
		     "   12 | puts(\"error: x\");\nstd::error::Error\n"
		     "rm: error: gone\nmake: [clean] Error 1 (ignored)\n"
		     "a.o: undefined reference to `f'\nmake: *** [a] Error 1\n",
		     "a.o: undefined reference to `f'");
	assert_cause("error: of the try before\n[own] once more\nno such file\n\n", "no such file");
}

TEST(a_real_parallel_make_gives_the_compiler_s_error)
{
	scratch_write("bad.c", "int f(void) { return missing; }\n");
	scratch_write("Makefile",
		      "all: bad.o slow\nslow:\n"
		      "\t@until grep -q 'bad.o] Error' made; do sleep 0.01; done; seq 500\n");
	scratch_shell("! LC_ALL=C MAKEFLAGS= make -j2 >made 2>&1");

	g_autofree char *cause = build_first_error(scratch_path("made"), "[own] ");
	assert_contains(cause, "bad.c:1:22: error: ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_error_that_stopped_the_build_is_found_among_other_jobs),
		cmocka_unit_test(what_only_looks_like_an_error_is_passed_over),
		cmocka_unit_test(a_real_parallel_make_gives_the_compiler_s_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
