#include "actions/daemon.h"
#include "actions/status.h"
#include "cli/cli.h"
#include "sys/log.h"

static int run_daemon(int argc, char **argv)
{
	gboolean once = FALSE, keep_workers = FALSE;
	const GOptionEntry entries[] = {
		{"once", 0, 0, G_OPTION_ARG_NONE, &once,
		 "End when nothing is left to do now, and print nothing if all is well", NULL},
		{"keep-workers", 0, 0, G_OPTION_ARG_NONE, &keep_workers,
		 "When stopped, let builds and runs go on for the next daemon", NULL},
		{0},
	};
	const CliSyntax syntax = {
		&daemon_command, entries,
		"Fetches each job's branches, hunts what is new and sends the reports. It also "
		"does\n"
		"the work of `bisect submit`. SIGHUP reloads the job files; SIGTERM stops it.",
		0, CLI_ANY_NUMBER};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);
	if (once && !cli.verbose)
		log_set_level(LOG_LEVEL_WARNING);

	const Service service = {.job_paths = (const char *const *)cli.arguments,
				 .once = once,
				 .keep_workers = keep_workers};
	g_autoptr(Store) store = store_open(cli.state, STORE_WRITE, &error);
	if (!store || !daemon_run(store, cli.state, service, &error))
		return cli_fail(&cli, error);
	if (cli.json) {
		store_begin(store);

		g_autoptr(Arena) arena = arena_new();
		const Status *status = status_gather(store, arena, cli.state);
		if (!store_commit(store, &error))
			return cli_fail(&cli, error);
		cli_print_json(record_to_json(RECORD(Status), status));
	}
	return EXIT_OK;
}

const CliCommand daemon_command = {"daemon", "[--once] JOB...",
				   "Follow the branches of jobs, and hunt what regresses",
				   run_daemon};
