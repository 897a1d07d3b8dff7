#include "demo/project.h"

#include "sys/embedded.h"
#include "sys/file.h"
#include "sys/process.h"

extern const EmbeddedFile demo_files[];

/* It is written first, and so marks a folder as ours. */
static const char script[] = "demo-history.sh";

void demo_project_clear(DemoProject *project)
{
	g_free(project->job_path);
	g_free(project->culprit);
	g_free(project->tests_only);
}

static bool require_program(const char *name, const char *packages, GError **error)
{
	g_autofree char *path = g_find_program_in_path(name);

	return path || error_set(error, "the demo needs %s, which is not in PATH (Debian: %s)",
				 name, packages);
}

static bool empty_folder(const char *folder, GError **error)
{
	g_auto(GStrv) names = file_make_folder(folder, error) ? file_list(folder, error) : NULL;

	if (!names)
		return false;
	if (*names && !g_strv_contains((const char *const *)names, script))
		return error_set(error, "%s holds something else; move it, or use another --state",
				 folder);
	return file_remove_tree(folder, error) && file_make_folder(folder, error);
}

static bool write_files(const char *folder, GError **error)
{
	for (const EmbeddedFile *file = demo_files; file->name; file++) {
		g_autofree char *path = g_build_filename(folder, file->name, NULL);

		if (!file_write_atomic(path, file->data, file->size, error))
			return false;
	}
	return true;
}

bool demo_project_make(DemoProject *project, const char *folder, GError **error)
{
	const char *const argv[] = {"sh", script, NULL};
	const Command command = {.argv = argv, .folder = folder, .time_limit = 120};

	if (!require_program("git", "git", error) ||
	    !require_program("cc", "gcc and libc6-dev", error) || !empty_folder(folder, error) ||
	    !write_files(folder, error))
		return false;

	g_autofree char *output = command_capture(&command, error);
	if (!output)
		return error_prefix(error, "making the demo's history");

	g_auto(GStrv) commits = g_strsplit(g_strstrip(output), "\n", -1);
	if (g_strv_length(commits) != 2)
		return error_set(error, "%s printed something unexpected: %s", script, output);
	project->job_path = g_build_filename(folder, "job.json", NULL);
	project->culprit = g_strdup(commits[0]);
	project->tests_only = g_strdup(commits[1]);
	return true;
}
