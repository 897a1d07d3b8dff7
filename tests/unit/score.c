/* The files in tests/fixtures/results were written by the tools themselves. */
#include "score/printed.h"
#include "score/results.h"
#include "support/unit.h"
#include "sys/file.h"

#include <string.h>

/* "NAME=VALUE UNIT;...", or the error. */
static char *read_text(const char *text)
{
	g_autoptr(Scores) scores = scores_new();
	g_autoptr(GError) error = NULL;

	if (!results_read(text, strlen(text), scores, &error))
		return g_strdup(error->message);

	GString *all = g_string_new(scores->is_fixed_in_time ? "fixed time: " : "");
	for (unsigned i = 0; i < scores->all->len; i++) {
		const Score *score = scores->all->pdata[i];

		g_string_append_printf(all, "%s=%.4g %s;", score->name, score_value(score),
				       score->unit);
	}
	return g_string_free(all, FALSE);
}

static char *fixture(const char *name)
{
	const char *source = g_getenv("BISECT_SOURCE");
	g_autofree char *path =
		g_build_filename(source ? source : ".", "tests/fixtures/results", name, NULL);
	char *text = file_read(path, 1 << 20, NULL, NULL);

	assert_non_null(text);
	return text;
}

static void check_file(const char *name, const char *expected)
{
	g_autofree char *text = fixture(name);
	g_autofree char *got = read_text(text);

	assert_string_equal(got, expected);
}

static void check_text(const char *text, const char *part)
{
	g_autofree char *got = read_text(text);

	assert_contains(got, part);
}

TEST(google_benchmark_gives_the_median_in_nanoseconds)
{
	check_file("google.json", "fixed time: spin/100=997.3 ns;spin/1000=1.181e+04 ns;");
	check_file("google-aggregates.json", "fixed time: spin/100=1245 ns;");
	check_file("google-error.json", "\"broken\" failed: no input");
}

TEST(hyperfine_go_and_lit_are_known_by_their_content)
{
	check_file("hyperfine.json", "nap=0.04749 s;nothing=0.00807 s;");
	check_file("go.txt",
		   "fixed time: BenchmarkSum-2=273.6 ns;BenchmarkParts/small-2=2.127 ns;");
	check_file("lit.json", "suite :: plain.test=0.1124 s;suite :: timed.test=1.25 s;");
	check_text("pkg: a\r\nBenchmarkX 1 5 ns/op\r\npkg: b\r\nBenchmarkX 1 7 ns/op\r\n",
		   "a.BenchmarkX=5 ns;b.BenchmarkX=7 ns;");
	check_text("{\"results\": [{\"command\": \"\\\" NaN\", \"mean\": 2}]}", "\" NaN=2 s;");
}

TEST(an_entry_without_a_number_is_named)
{
	check_text("{\"results\": [{\"command\": \"zip\", \"mean\": null}]}", "\"zip\" is missing");
	check_text("{\"results\": [{\"command\": \"zip\", \"mean\": 0}]}", "\"zip\" is 0");
	check_text(
		"{\"benchmarks\": [{\"name\": \"f\", \"real_time\": NaN, \"time_unit\": \"ns\"}]}",
		"\"f\" is missing");
	check_text("{\"benchmarks\": [{\"name\": \"f\", \"real_time\": 1, \"time_unit\": \"h\"}]}",
		   "\"f\" has an unknown time_unit");
	check_text("{\"tests\": [{\"name\": \"t\", \"code\": \"FAIL\", \"elapsed\": 1}]}",
		   "\"t\" did not pass");
	check_text("BenchmarkX-2 \t 100 \t 1,5 ns/op\n", "\"BenchmarkX-2\" is missing");
	check_text("BenchmarkX-2 1 2 ns/op\n--- FAIL: BenchmarkY\n", "\"BenchmarkY\" failed");
}

TEST(a_failure_that_no_exit_status_shows_is_an_error)
{
	check_text("BenchmarkX-2 1 2 ns/op\npanic: no way\n", "failed: panic: no way");
	check_text("BenchmarkX-2 1 2 ns/op\nFAIL\tb [build failed]\n", "\"go test\" failed");
	check_text("{\"results\": [{\"command\": \"zip\", \"mean\": 2, \"exit_codes\": [0, 139]}]}",
		   "\"zip\" failed");
	check_text("{\"results\": [{\"command\": \"cmp\", \"mean\": 2, \"exit_codes\": [1, 1]}]}",
		   "cmp=2 s;");
}

TEST(a_go_benchmark_may_print)
{
	check_text("BenchmarkX-2 \tloading\nloading\n 10\t7 ns/op\nBenchmarkY-2 1 2 ns/op\n",
		   "BenchmarkX-2=7 ns;BenchmarkY-2=2 ns;");
	check_text("BenchmarkX-2 \tloading\nBenchmarkY-2 1 2 ns/op\n",
		   "\"BenchmarkX-2\" is missing");
}

TEST(a_file_without_entries_is_an_error)
{
	g_autofree char *cut = fixture("google.json");

	cut[strlen(cut) / 2] = '\0';
	check_text(cut, "line ");
	check_text(" \n", "it is empty");
	check_text("{\"benchmarks\": [{\"name\": \"f\", \"stats\": {}}]}", "it is not the JSON");
	check_text("{\"benchmarks\": []}", "no entry that ran");
	check_text("Benchmark      Time     CPU   Iterations\nspin 1 ns 1 ns 5\n",
		   "it is not the JSON");
}

static void check_printed(const char *pattern, const char *output, const char *expected)
{
	g_autoptr(GString) bytes = g_string_new_len("\xff\0\n", 3);
	g_autoptr(GError) error = NULL;
	Printed found = {-1};
	g_autofree char *got = printed_find(pattern, g_string_append(bytes, output), &found, &error)
				       ? g_strdup_printf("<%g>", found.number)
				       : g_strdup(error->message);

	assert_contains(got, expected);
}

TEST(the_last_match_is_the_number)
{
	check_printed("([0-9.]+) MB/s", "12.5 MB/s\r384.1 MB/s\n", "<384.1>");
	check_printed("^speed (\\S+)$", "speed 1.5e3\nspeed-up 2\n", "<1500>");
	check_printed(",([0-9]+),", "5,234,7", "<234>");
	check_printed("([0-9.]+) MB/s", "fast", "<-1>");
}

TEST(a_part_of_a_number_or_a_zero_is_refused)
{
	check_printed("([0-9.]+) MB/s", "1,234 MB/s", "only a part");
	check_printed("([0-9.]+) MB/s", "1.2e+03 MB/s", "only a part");
	check_printed("speed ([0-9]+)", "speed 1.9", "only a part");
	check_printed("(\\S+) MB/s", "1,234 MB/s", "\"1,234\" is not a number");
	check_printed("(\\S+) MB/s", "inf MB/s", "\"inf\" is not a number");
	check_printed("(\\S+) MB/s", "0.0 MB/s", "above zero");
}

static bool have_one_scale(const char *one, const char *other)
{
	g_autoptr(GString) output = g_string_new(one);
	Printed found[2];

	assert_true(printed_find("^([0-9.]+)", output, &found[0], NULL));
	assert_true(printed_find("^([0-9.]+)", g_string_assign(output, other), &found[1], NULL));
	return g_str_equal(found[0].scale, found[1].scale);
}

TEST(units_that_differ_in_scale_are_told_apart)
{
	assert_false(have_one_scale("900 \u00b5s", "1.1 ms"));
	assert_false(have_one_scale("900 \u03bcs", "1.1 s"));
	assert_false(have_one_scale("900 usec per loop", "1.1 msec per loop"));
	assert_false(have_one_scale("900ns/op", "1.1us/op"));
	assert_false(have_one_scale("59 seconds", "1.1 minutes"));
	assert_false(have_one_scale("900 MiB/s", "1.1 GiB/s"));
	assert_false(have_one_scale("900 Mops/s", "1.1 Gops/s"));
	assert_false(have_one_scale("900 ops/s", "1.1 ops/ms"));
	assert_false(have_one_scale("1.2it/s", "1.1s/it"));
	assert_false(have_one_scale("950 rounds", "1.2k rounds"));
}

TEST(other_words_after_a_number_may_change)
{
	assert_true(have_one_scale("1 second", "2 seconds"));
	assert_true(have_one_scale("1 ms", "2ms, which is \xff"));
	assert_true(have_one_scale("1 Good", "2 Mediocre"));
	assert_true(have_one_scale("1 sample", "2 misses"));
	assert_true(have_one_scale("1\nms", "2"));
	assert_true(have_one_scale("1 \xff\xfe", "2"));
}

TEST(no_other_word_is_kept_with_a_number)
{
	g_autoptr(GString) output = g_string_new("12 https://user:secret@example.org/ 3.5 MB/s");
	Printed found;

	assert_true(printed_find("^([0-9]+)", output, &found, NULL));
	assert_string_equal(found.text, "12");
	assert_true(printed_find("([0-9.]+) MB", output, &found, NULL));
	assert_string_equal(found.text, "3.5 MB/s");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(google_benchmark_gives_the_median_in_nanoseconds),
		cmocka_unit_test(hyperfine_go_and_lit_are_known_by_their_content),
		cmocka_unit_test(an_entry_without_a_number_is_named),
		cmocka_unit_test(a_failure_that_no_exit_status_shows_is_an_error),
		cmocka_unit_test(a_go_benchmark_may_print),
		cmocka_unit_test(a_file_without_entries_is_an_error),
		cmocka_unit_test(the_last_match_is_the_number),
		cmocka_unit_test(a_part_of_a_number_or_a_zero_is_refused),
		cmocka_unit_test(units_that_differ_in_scale_are_told_apart),
		cmocka_unit_test(other_words_after_a_number_may_change),
		cmocka_unit_test(no_other_word_is_kept_with_a_number),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
