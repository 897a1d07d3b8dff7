#include "actions/cancel.h"
#include "cli/cli.h"

#include <stdio.h>

static int run_cancel(int argc, char **argv)
{
	const CliSyntax syntax = {
		&cancel_command, NULL,
		"HUNT is a number from `bisect status`; a job's name stands for all its "
		"unfinished\n"
		"hunts. If the daemon began a hunt itself, its baseline moves past those commits.",
		1, CLI_ANY_NUMBER};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);

	g_autoptr(Store) store = store_open(cli.state, STORE_WRITE, &error);
	g_autoptr(json_t) hunts =
		store ? hunts_cancel(store, cli.state, (const char *const *)cli.arguments, &error)
		      : NULL;
	if (!hunts)
		return cli_fail(&cli, error);
	if (cli.json) {
		g_autoptr(json_t) document = json_pack("{s:O}", "cancelled", hunts);

		cli_print_json(document);
	}
	for (size_t i = 0; i < json_array_size(hunts) && !cli.json; i++)
		printf("Cancelled hunt %" JSON_INTEGER_FORMAT ".\n",
		       json_integer_value(json_array_get(hunts, i)));
	return EXIT_OK;
}

const CliCommand cancel_command = {"cancel", "HUNT|JOB...", "Stop hunts that are queued or running",
				   run_cancel};
