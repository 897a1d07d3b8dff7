#include "cli/cli.h"
#include "cli/output.h"
#include "job/starter.h"
#include "job/value.h"
#include "repo/original.h"
#include "sys/file.h"
#include "sys/log.h"
#include "sys/text.h"

#include <stdio.h>

static char *find_repo(const char *given, GError **error)
{
	g_autofree char *here = g_get_current_dir();
	g_autofree char *repo = given ? value_repo(given, here) : starter_find_checkout(here);

	if (!repo)
		error_set(error, "%s is not in a git checkout; name the repository with --repo",
			  here);
	else if (!g_path_is_absolute(repo) || original_check(repo, error))
		return g_steal_pointer(&repo);
	return NULL;
}

static bool save(const Cli *cli, const char *path, const char *text, bool force, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);

	if (!force && g_file_test(path, G_FILE_TEST_EXISTS))
		return error_set(error, "%s exists; name another file, or replace it with --force",
				 path);
	if (!file_make_folder(folder, error) || !output_write_text(path, text, error))
		return false;
	log_info("wrote %s; check its \"build\" and \"run\" commands, then:", path);
	g_autofree char *word = text_shell_word(path);
	log_info("  bisect doctor %s --build", word);
	log_info("  bisect run %s --good REV --bad REV", word);
	if (cli->json)
		cli_print_json(json_pack("{s:o}", "path", json_text(path)));
	return true;
}

static int run_init(int argc, char **argv)
{
	g_autofree char *given_repo = NULL, *name = NULL, *branch = NULL, *run = NULL;
	gboolean force = FALSE;
	const GOptionEntry options[] = {
		{"repo", 0, 0, G_OPTION_ARG_FILENAME, &given_repo,
		 "The repository (default: the checkout that you are in)", "PATH|URL"},
		{"branch", 0, 0, G_OPTION_ARG_FILENAME, &branch,
		 "The branch to follow (default: the current one)", "NAME"},
		{"name", 0, 0, G_OPTION_ARG_FILENAME, &name, "The job's name", "NAME"},
		{"run", 0, 0, G_OPTION_ARG_FILENAME, &run,
		 "The command to measure, from the top of the installed files", "COMMAND"},
		{"force", 'f', 0, G_OPTION_ARG_NONE, &force, "Replace an existing file", NULL},
		{0},
	};
	const CliSyntax syntax = {
		&init_command, options,
		"FILE is job.json unless given, and - is standard output. The build "
		"command is\nchosen for CMake, Meson, Cargo, Autotools or make.",
		0, 1};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);

	g_autofree char *repo = find_repo(given_repo, &error);
	if (!repo)
		return cli_fail(&cli, error);
	if (!branch && g_path_is_absolute(repo))
		branch = original_current_branch(repo);

	const char *path = cli.argument_count ? cli.arguments[0] : "job.json";
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	g_autofree char *folder = g_path_get_dirname(absolute);
	g_autofree char *text = starter_make(&(Starter){repo, branch, name, run, folder}, &error);
	const char *system = starter_build_system(repo);
	if (text && system)
		log_info("the project is built with %s", system);
	else if (text)
		log_warning("%s, so \"build\" assumes make and make install",
			    g_path_is_absolute(repo) ? "no build system was recognised"
						     : "a URL does not show its build system");
	if (text && output_is_standard(path))
		fputs(text, stdout);
	else if (!text || !save(&cli, path, text, force, &error))
		return cli_fail(&cli, error);
	return EXIT_OK;
}

const CliCommand init_command = {"init", "[FILE]", "Write a starter job", run_init};
