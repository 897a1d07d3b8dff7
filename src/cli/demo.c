#include "cli/cli.h"
#include "cli/verdicts.h"
#include "demo/hunt.h"
#include "sys/interrupt.h"
#include "sys/lock.h"
#include "sys/log.h"

#include <stdio.h>

static Reports *demonstrate(const char *state, DemoProject *project, GError **error)
{
	g_autofree char *folder = g_build_filename(state, "demo", NULL);
	g_autofree char *lock_path = g_build_filename(state, "demo.lock", NULL);
	g_autoptr(Store) store = store_open(state, STORE_WRITE, error);
	g_auto(Fd) lock = store ? lock_try(lock_path, error) : -1;

	if (lock < 0) {
		if (!*error)
			error_set(error, "another demo is running in %s", state);
		return NULL;
	}
	if (!demo_project_make(project, folder, error))
		return NULL;
	log_info("Made a small library in %s/store. One of its commits slows a function down, "
		 "too little for its benchmark to show it.",
		 folder);
	interrupt_catch();
	return demo_hunt(project, store, state, error);
}

static void print_advice(const char *state, const DemoProject *project)
{
	g_autofree char *installed = g_find_program_in_path("bisect");
	g_autofree char *program = installed ? NULL : g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *quoted_state = g_shell_quote(state);

	printf("\nThat is the commit that the demo made slow. The next one, %.*s, changes\n"
	       "only tests, and was not blamed.\n\nThe job: %s\nNow try:\n\n",
	       REPORT_SHORT_ID, project->tests_only, project->job_path);
	if (program) {
		g_autofree char *folder = g_path_get_dirname(program);
		g_autofree char *quoted_folder = g_shell_quote(folder);

		printf("  PATH=%s:$PATH\n", quoted_folder);
	}
	printf("  export BISECT_STATE=%s\n"
	       "  bisect show %.*s --evidence\n"
	       "  bisect reproduce %.*s\n"
	       "  bisect web --listen 127.0.0.1:8080    # the dashboard: http://127.0.0.1:8080/\n",
	       quoted_state, REPORT_SHORT_ID, project->culprit, REPORT_SHORT_ID, project->culprit);
}

static int run_demo(int argc, char **argv)
{
	const CliSyntax syntax = {
		&demo_command, NULL,
		"It takes about a minute and needs git and a C compiler. The project goes into\n"
		"the folder \"demo\" of the state folder, and its results under the job "
		"\"demo\".\n\n"
		"Exit status: 0 if the hunt blames the slow commit and no other, else 2.",
		0, 0};
	g_auto(Cli) cli = {0};
	g_auto(DemoProject) project = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);

	g_autoptr(Reports) reports = demonstrate(cli.state, &project, &error);
	if (!reports)
		return cli_fail(&cli, error);
	verdicts_print(&cli, reports);
	if (!demo_verdict_is_right(&project, reports)) {
		log_error(
			"the hunt should have confirmed %.*s, and nothing else; if this machine is "
			"busy, try again when it is quiet",
			REPORT_SHORT_ID, project.culprit);
		return EXIT_TROUBLE;
	}
	if (!cli.json)
		print_advice(cli.state, &project);
	return EXIT_OK;
}

const CliCommand demo_command = {"demo", "", "Hunt a hidden regression in a small, made-up history",
				 run_demo};
