#include "manifest/manifest.h"
#include "support/unit.h"
#include "sys/file.h"

#include <unistd.h>

#define GOOD "1111111111111111111111111111111111111111"
#define BAD "abcdef2222222222222222222222222222222222"

static const char *const no_folders[] = {NULL};

static json_t *parse(const char *quoted)
{
	g_autofree char *text = g_strdelimit(g_strdup(quoted), "'", '"');
	json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);

	assert_non_null(value);
	return value;
}

/* The farm's files are gone by the time that this returns, but for a copy in own/. */
static json_t *make_document(void)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(json_t) keys = parse(
		"{'name': 'suite', 'private': ['licensed/'],"
		" 'components': [{'name': 'cc', 'repo': 'https://example.org/cc', 'build': "
		"'make'}],"
		" 'benchmarks': [{'name': 'b', 'build': '$BISECT_JOB_DIR/build.sh', 'run': './b',"
		"   'verify': 'cmp out expected', 'inputs': ['data'],"
		"   'sources': ['../common', 'licensed', 'keys']},"
		"  {'name': 'other', 'build': 'cc $BISECT_JOB_DIR/other.c', 'run': './a.out'}],"
		" 'boards': [{'name': 'tx1', 'ssh': 'bench@tx1.example.org'}],"
		" 'upload': {'url': 'https://example.org/up', 'token_file': 'keys/token'}}");
	json_t *document = parse("{'format': 'bisect-manifest', 'version': 1, 'component': 'cc',"
				 " 'commit': '" BAD "', 'findings': [{'benchmark': 'b',"
				 " 'good': {'cc': '" GOOD "'}, 'bad': {'cc': '" BAD "'}}]}");

	scratch_shell(
		"rm -rf own root; mkdir -p farm/common farm/job; cd farm/job\n"
		"mkdir data licensed keys; echo 'echo built' >build.sh; chmod +x build.sh\n"
		"printf 'a\\0\\377\\r\\n' >../common/table; : >../common/empty; echo x >other.c\n"
		"echo small >data/small; seq 200000 >data/large\n"
		"echo proprietary >licensed/main.c; echo hunter2 >keys/token\n"
		"ln -s ../keys/token data/key; ln -s ../licensed/main.c data/main.c");
	assert_true(json_write_file(scratch_path("farm/job/job.json"), keys, NULL));

	g_autoptr(Job) job = job_load(scratch_path("farm/job/job.json"), NULL, &error);
	assert_no_error(error);
	assert_true(manifest_complete(document, job, true, &error));
	scratch_shell("mv farm own");
	return document;
}

static Manifest *round_trip(const json_t *document, GError **error)
{
	assert_true(manifest_save(document, scratch_path("manifest.json"), NULL));

	g_autofree char *text = file_read(scratch_path("manifest.json"), 1 << 24, NULL, NULL);
	return manifest_parse(text, error);
}

TEST(files_come_back_byte_for_byte_where_the_job_expects_them)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(json_t) document = make_document();
	g_autoptr(Manifest) manifest = round_trip(document, &error);
	const char *const folders[] = {scratch_path("own/job"), NULL};

	assert_no_error(error);
	manifest_unpack(manifest, scratch_path("root"), folders, &error);
	assert_no_error(error);

	g_autofree char *script =
		g_strdup_printf("diff -r own/common '%s/../common'; diff -r own/job/data '%s'; "
				"'%s/build.sh' >built",
				manifest->job->folder, manifest->job->benchmarks->spec.inputs[0],
				manifest->job->folder);
	scratch_shell(script);
	assert_true(job_refresh_recipes(manifest->job, NULL, &error));
}

TEST(large_private_and_secret_files_are_pinned_and_not_carried)
{
	g_autoptr(json_t) document = make_document();
	g_autoptr(Manifest) manifest = round_trip(document, NULL);
	g_autoptr(GString) pinned = g_string_new(NULL);

	for (size_t i = 0; i < manifest->file_count; i++)
		if (!manifest->files[i].content)
			g_string_append_printf(pinned, "%s ", manifest->files[i].path);
	assert_string_equal(pinned->str,
			    "keys/token licensed/main.c data/key data/large data/main.c ");
	scratch_shell("! grep -e hunter2 -e proprietary -e tx1.example -e other.c manifest.json");
}

TEST(a_missing_or_different_copy_is_refused_by_name)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(json_t) document = make_document();
	g_autoptr(Manifest) manifest = round_trip(document, NULL);
	const char *const folders[] = {scratch_path("own"), NULL};

	assert_false(manifest_unpack(manifest, scratch_path("root"), no_folders, &error));
	assert_contains(error->message, "does not carry keys/token");
	assert_contains(error->message, "--files");
	g_clear_error(&error);
	scratch_shell("echo more >>own/job/data/large");
	assert_false(manifest_unpack(manifest, scratch_path("root"), folders, &error));
	assert_contains(error->message, "own/job/data/large is not the file that was measured");
}

TEST(no_path_leads_out_of_the_root)
{
	g_autoptr(json_t) document = make_document();
	json_t *files = json_object_get(document, "files");
	g_autofree char *climb =
		g_strconcat("../../../../../../../../../..", scratch_path("escaped"), NULL);
	g_autofree char *inside =
		g_build_filename(scratch_path("root"), scratch_path("escaped"), NULL);

	while (json_array_size(files) > 1)
		json_array_remove(files, 1);
	json_object_set_new(json_array_get(files, 0), "path", json_string(climb));

	g_autoptr(Manifest) manifest = round_trip(document, NULL);
	assert_true(manifest_unpack(manifest, scratch_path("root"), no_folders, NULL));
	assert_int_equal(access(inside, F_OK), 0);
	assert_int_equal(access(scratch_path("escaped"), F_OK), -1);
}

TEST(a_manifest_cannot_choose_boards_or_send_anything)
{
	g_autoptr(json_t) document = make_document();

	json_object_update_new(json_object_get(document, "job"),
			       parse("{'boards': [{'name': 'x', 'exec': ['false']}],"
				     " 'builders': {'slurm': {}},"
				     " 'webhook': {'url': 'https://example.org/'}}"));

	g_autoptr(Manifest) manifest = round_trip(document, NULL);
	assert_int_equal(manifest->job->boards->kind, BOARD_LOCAL);
	assert_false(manifest->job->builders.use_slurm);
	assert_false(manifest->job->webhook.enabled);
	assert_false(manifest->job->upload.enabled);
}

TEST(every_command_is_shown_and_none_can_hide_another)
{
	g_autoptr(json_t) document = make_document();
	json_t *job = json_object_get(document, "job");

	json_object_set_new(json_array_get(json_object_get(job, "components"), 0), "build",
			    json_string("first\033[2K\rsecond\nBenchmark fake"));

	g_autoptr(Manifest) manifest = round_trip(document, NULL);
	g_autofree char *shown = manifest_describe(manifest);
	assert_contains(shown, "first [2K second\n    |        Benchmark fake\n");
	assert_contains(shown, "https://example.org/cc");
	assert_contains(shown, "$BISECT_JOB_DIR/build.sh");
	assert_contains(shown, "./b\n");
	assert_contains(shown, "cmp out expected");
}

TEST(each_fault_is_named)
{
	static const char *const cases[][2] = {
		{"{'version': 3}", "upgrade bisect"},
		{"{'version': '1'}", "whole number"},
		{"{'format': 'other'}", "not a manifest"},
		{"{'commit': 'HEAD'}", "full id"},
		{"{'component': 'ld'}", "\"component\" must name"},
		{"{'job': 7}", "no version"},
		{"{'findings': []}", "\"findings\" must list"},
		{"{'findings': [{'benchmark': 'c'}]}", "findings[0]: \"benchmark\""},
		{"{'findings': [{'benchmark': 'b', 'good': {'cc': '--all'}}]}", "\"good\" lacks"},
		{"{'files': null}", "\"files\" must be a list"},
		{"{'files': [{'path': 'a'}]}", "files[0]: it needs"},
		{"{'files': [{'path': 'a', 'text': '', 'checksum': '" GOOD
		 "111111111111111111111111'}]}",
		 "does not match its checksum"},
	};
	g_autoptr(json_t) sound = make_document();

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GError) error = NULL;
		g_autoptr(json_t) document = json_deep_copy(sound);

		json_object_update_new(document, parse(cases[i][0]));
		assert_null(manifest_from_json(document, &error));
		assert_contains(error->message, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(files_come_back_byte_for_byte_where_the_job_expects_them),
		cmocka_unit_test(large_private_and_secret_files_are_pinned_and_not_carried),
		cmocka_unit_test(a_missing_or_different_copy_is_refused_by_name),
		cmocka_unit_test(no_path_leads_out_of_the_root),
		cmocka_unit_test(a_manifest_cannot_choose_boards_or_send_anything),
		cmocka_unit_test(every_command_is_shown_and_none_can_hide_another),
		cmocka_unit_test(each_fault_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
