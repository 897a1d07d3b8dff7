#include "job/job.h"
#include "support/unit.h"

#define COMPONENTS "'components': [{'name': 'cc', 'repo': 'cc', 'build': 'make'}]"
#define BENCHMARKS "'benchmarks': [{'name': 'b', 'build': 'make', 'run': './b'}]"
#define LEAST "'name': 'j', " COMPONENTS ", " BENCHMARKS

/* The text is JSON with ' for ". */
static const char *write_json(const char *name, const char *text)
{
	g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');

	return scratch_write(name, json);
}

static Job *load(const char *text)
{
	g_autoptr(GError) error = NULL;
	Job *job = job_load(write_json("job.json", text), scratch_path("state"), &error);

	assert_no_error(error);
	return job;
}

static void assert_refused(const char *text, const char *message)
{
	g_autoptr(GError) error = NULL;

	assert_null(job_load(write_json("job.json", text), scratch_path("state"), &error));
	assert_contains(error->message, message);
	assert_null(strstr(error->message, "hunter2"));
}

static char *snapshot_text(const Job *job)
{
	g_autoptr(json_t) snapshot = job_to_json(job);

	return json_to_text(snapshot);
}

TEST(defaults_are_filled_in_and_paths_made_absolute)
{
	g_autoptr(Job) job = load("{" LEAST "}");

	assert_string_equal(job->components[0].repo, scratch_path("cc"));
	assert_string_equal(job->boards[0].name, "here");
	assert_true(job->thresholds.hot == 0.02 && job->thresholds.function == 0.1);
	assert_true(job->benchmarks[0].spec.time_limit == 3600);
	assert_false(job->mail.enabled);
}

TEST(numbers_take_units)
{
	g_autoptr(Job) job = load("{" LEAST ", 'thresholds': {'function': '5 %'},"
				  " 'cache_limit': '1.5G', 'time_limits': {'run': '2m'}}");

	assert_true(job->thresholds.function == 0.05);
	assert_int_equal(job->cache_limit, 3 << 29);
	assert_true(job->benchmarks[0].spec.time_limit == 120);
}

TEST(a_bom_and_crlf_change_nothing)
{
	g_autoptr(Job) clean = load("{\n" LEAST "\n}");
	g_autoptr(Job) windows = load("\xef\xbb\xbf{\r\n" LEAST "\r\n}\r\n");
	g_autofree char *one = snapshot_text(clean), *other = snapshot_text(windows);

	assert_string_equal(one, other);
}

TEST(every_mistake_is_reported_with_its_position)
{
	const char *text = "{'name': 7,\n" COMPONENTS ",\n"
			   "'benchmarks': [{'name': 'é', 'build': 'make', 'rnu': './b'}]}";

	assert_refused(text, "job.json:1:2: name: must be a string");
	assert_refused(text, "job.json:3:16: benchmarks[0]: \"run\" is missing");
	assert_refused(text,
		       "job.json:3:47: benchmarks[0]: unknown key \"rnu\" (did you mean \"run\"?)");
}

TEST(mistakes_name_their_cause_and_no_secret)
{
	static const char *const cases[][2] = {
		{"", "the file is empty"},
		{"name: j\ncomponents:\n  - name: cc\n", "must be a JSON object"},
		{"# A job\n---\nname: j\n", "must be a JSON object"},
		{"[job]\nname = 1\n", "must be a JSON object"},
		{"{name: j}", "must be JSON"},
		{"[]", "must be an object"},
		{"{" LEAST ",}", "remove the comma"},
		{"{// why\n" LEAST "}", "JSON has no comments"},
		{"{" LEAST ", 'name': 'k'}", "duplicate"},
		{"{" LEAST ", 'thresholds': {'function': 10}}", "0.1 or \"10%\""},
		{"{" LEAST ", 'boards': [{'name': 'a'}, {'name': 'a'}]}", "already taken"},
		{"{'components': [{'name': 'a', 'needs': 'b'}]}", "there is no component \"b\""},
		{"{'components': [{'name': 'a', 'needs': 'b'}, {'name': 'b'}]}",
		 "must come before"},
		{"{'components': [{'name': 'a', 'needs': 'a'}]}", "must come before"},
		{"{" LEAST ", 'boards': [{'name': 'a', 'ssh': '-v'}]}", "does not start with"},
		{"{" LEAST ", 'boards': [{'name': 'a', 'exec': 'adb shell'}]}",
		 "one string for each"},
		{"{" LEAST ", 'mail': {'password': 'hunter2'}}", "a job file holds no secret"},
		{"{" LEAST ", 'dashboard': 'https://u:hunter2@example.org'}", "user or password"},
	};
	g_autofree char *deep = g_strnfill(100000, '['), *large = g_strnfill(5 << 20, ' ');

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		assert_refused(cases[i][0], cases[i][1]);
	assert_refused(deep, "depth");
	assert_refused(large, "larger than the limit");
}

TEST(boards_can_be_named_from_a_site_file)
{
	write_json(
		"site/site.json",
		"{'boards': [{'name': 'tx1', 'ssh': 'bench@tx1', 'ssh_options': ['-i', 'key']}]}");
	g_autoptr(Job) job = load("{" LEAST ", 'site': 'site/site.json', 'boards': ['tx1']}");

	assert_int_equal(job->boards[0].kind, BOARD_SSH);
	assert_string_equal(job->boards[0].ssh_options[1], scratch_path("site/key"));
	assert_refused("{" LEAST ", 'site': 'site/site.json', 'boards': ['tx2']}",
		       "has no board \"tx2\" (did you mean \"tx1\"?)");
}

TEST(a_snapshot_reads_back_the_same)
{
	g_autoptr(Job) job = load(
		"{" LEAST
		", 'builders': {'count': 2, 'slurm': {}}, 'env': {'A': ''}, 'private': 'spec',"
		" 'boards': [{'name': 'a', 'slurm': {}}, {'name': 'b', 'exec': ['adb', 'shell']}],"
		" 'webhook': {'url_env': 'HOOK'}, 'watch': {'anchor': 0}, 'cache_limit': 0,"
		" 'mail': {'smtp': 'smtp://example.org', 'from': 'a@example.org', 'to': "
		"'b@example.org'}}");
	g_autoptr(json_t) snapshot = job_to_json(job);
	g_autoptr(GError) error = NULL;
	g_autoptr(Job) copy = job_from_json(snapshot, &error);

	assert_no_error(error);
	g_autofree char *one = snapshot_text(job), *other = snapshot_text(copy);
	assert_string_equal(one, other);
	assert_true(copy->builders.use_slurm);
	assert_int_equal(copy->boards[0].kind, BOARD_SLURM);
	assert_int_equal(copy->watch.anchor, 0);

	json_object_set_new(snapshot, "version", json_integer(2));
	assert_null(job_from_json(snapshot, &error));
	assert_contains(error->message, "a newer bisect");
}

TEST(a_recipe_covers_the_files_that_its_command_names)
{
	const char *text =
		"{'name': 'j', " COMPONENTS ", 'benchmarks': [{'name': 'b', 'run': './b',"
		" 'build': 'cc \\'$BISECT_JOB_DIR/$BISECT_BENCHMARK.c\\' "
		"-I$BISECT_JOB_DIR/include 2>$BISECT_JOB_DIR/errors'}]}";

	scratch_write("b.c", "1");
	scratch_write("include/b.h", "1");
	g_autoptr(Job) first = load(text);
	scratch_write("other.c", "1");
	scratch_write("errors", "1");
	g_autoptr(Job) same = load(text);
	scratch_write("include/b.h", "2");
	g_autoptr(Job) changed = load(text);

	assert_int_equal(first->benchmarks[0].build.file_count, 2);
	assert_string_equal(first->benchmarks[0].build.recipe, same->benchmarks[0].build.recipe);
	assert_string_not_equal(first->benchmarks[0].build.recipe,
				changed->benchmarks[0].build.recipe);
	assert_string_equal(first->components[0].build.recipe, changed->components[0].build.recipe);
}

TEST(a_secret_is_the_first_line_of_its_file)
{
	JobSecret secret = {
		.file = (char *)scratch_write("secret", "\xef\xbb\xbfpass word\r\nmore")};
	g_autofree char *text = job_secret_read(&secret, NULL);

	assert_string_equal(text, "pass word");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(defaults_are_filled_in_and_paths_made_absolute),
		cmocka_unit_test(numbers_take_units),
		cmocka_unit_test(a_bom_and_crlf_change_nothing),
		cmocka_unit_test(every_mistake_is_reported_with_its_position),
		cmocka_unit_test(mistakes_name_their_cause_and_no_secret),
		cmocka_unit_test(boards_can_be_named_from_a_site_file),
		cmocka_unit_test(a_snapshot_reads_back_the_same),
		cmocka_unit_test(a_recipe_covers_the_files_that_its_command_names),
		cmocka_unit_test(a_secret_is_the_first_line_of_its_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
