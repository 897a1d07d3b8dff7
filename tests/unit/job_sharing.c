/* "extends", "benchmark_defaults" and "matrix". */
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

static GPtrArray *load_all(const char *path)
{
	g_autoptr(GError) error = NULL;
	GPtrArray *jobs = job_load_all(path, NULL, &error);

	assert_no_error(error);
	return jobs;
}

static Job *load(const char *name, const char *text)
{
	g_autoptr(GPtrArray) jobs = load_all(write_json(name, text));

	assert_int_equal(jobs->len, 1);
	return g_ptr_array_steal_index(jobs, 0);
}

/* The scratch folder is left out of the message. */
static void assert_mistakes(const char *path, const char *expected)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *folder = g_path_get_dirname(scratch_path("x"));
	g_autofree char *prefix = g_strconcat(folder, "/", NULL);

	assert_null(job_load(path, NULL, &error));
	g_autoptr(GString) message = g_string_new(error->message);
	g_string_replace(message, prefix, "", 0);
	assert_string_equal(g_strdelimit(message->str, "\"", '\''), expected);
}

static void assert_words(char **words, const char *expected)
{
	g_autofree char *joined = g_strjoinv(" ", words);

	assert_string_equal(joined, expected);
}

TEST(objects_merge_null_removes_and_the_rest_replaces)
{
	write_json("first.json", "{" LEAST ", 'env': {'A': '1', 'B': '2'}, 'flags': '-O2',"
				 " 'thresholds': {'hot': '5%'}, 'ignore': ['a', 'b']}");
	write_json("second.json", "{'extends': 'first.json', 'env': {'B': null, 'C': '3'}}");
	g_autoptr(Job) job =
		load("third.json", "{'extends': 'second.json', 'name': 'k', 'flags': null,"
				   " 'thresholds': {'function': '20%'}, 'ignore': 'c'}");

	assert_string_equal(job->name, "k");
	assert_null(job->flags);
	assert_words(job->env, "A=1 C=3");
	assert_words(job->ignore, "c");
	assert_true(job->thresholds.hot == 0.05 && job->thresholds.function == 0.2);
}

TEST(a_path_starts_at_the_file_that_gives_it)
{
	scratch_shell("mkdir -p shared team; touch shared/make shared/data team/b.c team/b.h");
	write_json("shared/base.json",
		   "{'components': [{'name': 'cc', 'repo': 'cc', 'build': '$BISECT_JOB_DIR/make'}],"
		   " 'benchmark_defaults': {'inputs': 'data', 'run': './b'},"
		   " 'boards': [{'name': 'x', 'exec': './enter'}]}");
	g_autoptr(Job) job =
		load("team/job.json",
		     "{'extends': '../shared/base.json', 'name': 'j', 'site': 'site.json',"
		     " 'private': 'b.h', 'benchmarks': [{'name': 'b', 'sources': 'b.h',"
		     " 'build': 'cc ${BISECT_JOB_DIR}/b.c'}]}");
	const JobBuild *build = &job->benchmarks[0].build;

	assert_true(g_str_has_suffix(job->folder, "/shared"));
	assert_string_equal(job->components[0].repo, scratch_path("shared/cc"));
	assert_string_equal(job->components[0].build.files[0].path, "make");
	assert_string_equal(job->boards[0].exec[0], scratch_path("shared/enter"));
	assert_string_equal(job->benchmarks[0].spec.inputs[0], scratch_path("shared/data"));
	assert_string_equal(job->site, scratch_path("team/site.json"));
	assert_string_equal(build->command, "cc ${BISECT_JOB_DIR}/../team/b.c");
	assert_int_equal(build->file_count, 2);
	assert_string_equal(build->files[1].path, "../team/b.h");
	assert_true(job_patterns_match(job->private_files, build->files[1].path));
}

TEST(a_mistake_is_told_once_where_it_was_made)
{
	write_json("base.json",
		   "{" COMPONENTS ",\n"
		   " 'env': {'A': '1',\n"
		   "  'B': true},\n"
		   " 'benchmark_defaults': {'build': 'make', 'rnu': 'x', 'period': -1}}");
	assert_mistakes(
		write_json("job.json",
			   "{'extends': 'base.json', 'name': 'j', 'env': {'C': 3},\n"
			   " 'benchmarks': [{'name': 'a', 'run': 'x'}, {'name': 'b'}],\n"
			   " 'matrix': {'O2': {'env': {'D': 4}}, 'O3': {}}}"),
		"job.json:1:47: env.C: must be a string\n"
		"job.json:2:44: benchmarks[1]: 'run' is missing\n"
		"job.json:3:28: matrix.O2.env.D: must be a string\n"
		"base.json:3:3: env.B: must be a string\n"
		"base.json:4:42: benchmark_defaults: unknown key 'rnu' (did you mean 'run'?)\n"
		"base.json:4:54: benchmark_defaults.period: must be a whole number from 1 to "
		"9007199254740992");
}

TEST(a_chain_must_end)
{
	scratch_shell("ln -s a.json link.json; for i in $(seq 17); do"
		      " echo \"{\\\"extends\\\": \\\"$((i + 1)).json\\\"}\" >$i.json; done");
	write_json("b.json", "{\n'extends': 'link.json'}");
	assert_mistakes(write_json("a.json", "{'extends': 'b.json'}"),
			"b.json:2:1: extends: link.json leads back to this file");
	assert_mistakes(scratch_path("1.json"),
			"16.json:1:2: extends: more than 16 files extend each other");
	assert_mistakes(write_json("a.json", "{'extends': ['b.json']}"),
			"a.json:1:2: extends: must be the path of one job file");
}

TEST(the_jobs_of_a_matrix_differ_only_from_the_benchmarks_on)
{
	const char *path = write_json(
		"job.json",
		"{'name': 'j', " COMPONENTS ", 'flags': '-O2', 'env': {'A': '1'},"
		" 'benchmark_defaults': {'build': 'make', 'run': 'x', 'env': {'OPT': '-O2'}},"
		" 'benchmarks': [{'name': 'b', 'env': {'MORE': '$OPT'}}],"
		" 'matrix': {'O2': {}, 'Os': {'flags': '-Os', 'env': {'OPT': '-Os'}}}}");
	g_autoptr(GPtrArray) jobs = load_all(path);
	const Job *first = jobs->pdata[0], *second = jobs->pdata[1];

	assert_words(first->matrix_jobs, "j-O2 j-Os");
	assert_string_equal(second->name, "j-Os");
	assert_string_equal(first->flags, "-O2");
	assert_string_equal(second->flags, "-Os");
	assert_words(second->env, "A=1");
	assert_words(first->benchmarks[0].build.env, "OPT=-O2 MORE=$OPT");
	assert_words(second->benchmarks[0].build.env, "OPT=-Os MORE=$OPT");
	assert_string_equal(first->components[0].build.recipe, second->components[0].build.recipe);
	assert_string_not_equal(first->benchmarks[0].build.recipe,
				second->benchmarks[0].build.recipe);

	g_autoptr(GPtrArray) chosen = load_all(scratch_path("job.json:Os"));
	assert_int_equal(chosen->len, 1);
	assert_string_equal(((Job *)chosen->pdata[0])->name, "j-Os");
	assert_mistakes(scratch_path("job.json:O3"),
			"the matrix of job.json has no 'O3', only O2, Os");
	assert_mistakes(path, "this concerns one job, and job.json has a matrix of O2, Os; choose "
			      "as in job.json:O2");
}

TEST(a_member_removes_a_key_of_the_job_in_a_file_that_extends_too)
{
	write_json("base.json", "{" LEAST ", 'flags': '-O2', 'webhook': {'url_env': 'U'},"
				" 'matrix': {'Os': {'flags': '-Os'}, 'O3': {}}}");
	g_autoptr(Job) job =
		load("job.json", "{'extends': 'base.json', 'matrix':"
				 " {'Os': {'flags': null, 'webhook': null}, 'O3': null}}");

	assert_string_equal(job->name, "j-Os");
	assert_string_equal(job->flags, "-O2");
	assert_false(job->webhook.enabled);
}

TEST(a_bad_name_or_a_missing_unit_is_named_as_the_cause)
{
	assert_mistakes(
		write_json("job.json", "{'name': 'a/b', " COMPONENTS ", " BENCHMARKS ",\n"
				       " 'watch': {'poll': '90'}, 'matrix': {'O2': {}, 'O3': {}}}"),
		"job.json:1:2: name: must not start with '.' or '-', nor hold '/', '=' or control "
		"characters\n"
		"job.json:2:12: watch.poll: must be a time of up to a year, as in 90 (seconds), "
		"'30m' or '2h'; in quotes it needs a unit");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(objects_merge_null_removes_and_the_rest_replaces),
		cmocka_unit_test(a_path_starts_at_the_file_that_gives_it),
		cmocka_unit_test(a_mistake_is_told_once_where_it_was_made),
		cmocka_unit_test(a_chain_must_end),
		cmocka_unit_test(the_jobs_of_a_matrix_differ_only_from_the_benchmarks_on),
		cmocka_unit_test(a_member_removes_a_key_of_the_job_in_a_file_that_extends_too),
		cmocka_unit_test(a_bad_name_or_a_missing_unit_is_named_as_the_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
