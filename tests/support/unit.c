#include "support/unit.h"

#include "sys/file.h"

#include <stdlib.h>
#include <unistd.h>

static const char *scratch;
static pid_t scratch_owner;

static void remove_scratch(void)
{
	if (getpid() == scratch_owner)
		file_remove_tree(scratch, NULL);
}

const char *scratch_path(const char *name)
{
	if (!scratch) {
		scratch = g_dir_make_tmp("bisect-test-XXXXXX", NULL);
		assert_non_null(scratch);
		scratch_owner = getpid();
		atexit(remove_scratch);
	}
	g_autofree char *path = g_build_filename(scratch, name, NULL);
	return g_intern_string(path);
}

const char *scratch_write(const char *name, const char *content)
{
	const char *path = scratch_path(name);
	g_autofree char *folder = g_path_get_dirname(path);

	assert_true(file_make_folder(folder, NULL));
	assert_true(g_file_set_contents(path, content, -1, NULL));
	return path;
}

void scratch_shell(const char *script)
{
	const char *argv[] = {"/bin/sh", "-ec", script, NULL};
	int status = -1;

	g_spawn_sync(scratch_path(""), (char **)argv, NULL, 0, NULL, NULL, NULL, NULL, &status,
		     NULL);
	if (status != 0)
		fail_msg("this script failed: %s", script);
}

void assert_no_error(const GError *error)
{
	if (error)
		fail_msg("unexpected error: %s", error->message);
}

void assert_contains(const char *text, const char *part)
{
	if (!text || !strstr(text, part))
		fail_msg("\"%s\" is not in \"%s\"", part, text ? text : "(null)");
}
