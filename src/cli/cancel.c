#include "actions/cancel.h"
#include "cli/cli.h"

#include <stdio.h>

static int drop(Cli *cli, Store *store, const char *benchmark)
{
	g_autoptr(GError) error = NULL;
	int64_t count =
		unjudged_drop(store, (const char *const *)cli->arguments, benchmark, &error);

	if (count < 0)
		return cli_fail(cli, error);
	if (cli->json)
		cli_print_json(json_pack("{s:[], s:I}", "cancelled", "dropped", (json_int_t)count));
	else
		printf("Dropped %" G_GINT64_FORMAT " unjudged stretch%s.\n", count,
		       count == 1 ? "" : "es");
	return EXIT_OK;
}

static int run_cancel(int argc, char **argv)
{
	gboolean unjudged = FALSE;
	g_autofree char *benchmark = NULL;
	const GOptionEntry entries[] = {
		{"unjudged", 0, 0, G_OPTION_ARG_NONE, &unjudged,
		 "Instead, give up on the commits that each JOB could not judge", NULL},
		{"benchmark", 0, 0, G_OPTION_ARG_STRING, &benchmark,
		 "With --unjudged: only this benchmark's", "NAME"},
		{0},
	};
	const CliSyntax syntax = {
		&cancel_command, entries,
		"HUNT is a number from `bisect status`; a job's name stands for all its "
		"unfinished\n"
		"hunts. If the daemon began a hunt itself, its baseline moves past those commits.",
		1, CLI_ANY_NUMBER};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);
	if (benchmark && !unjudged) {
		error_set(&error, "--benchmark needs --unjudged");
		return cli_fail(&cli, error);
	}

	g_autoptr(Store) store = store_open(cli.state, STORE_WRITE, &error);
	if (store && unjudged)
		return drop(&cli, store, benchmark);

	g_autoptr(json_t) hunts =
		store ? hunts_cancel(store, cli.state, (const char *const *)cli.arguments, &error)
		      : NULL;
	if (!hunts)
		return cli_fail(&cli, error);
	if (cli.json)
		cli_print_json(json_pack("{s:O}", "cancelled", hunts));
	for (size_t i = 0; i < json_array_size(hunts) && !cli.json; i++)
		printf("Cancelled hunt %" JSON_INTEGER_FORMAT ".\n",
		       json_integer_value(json_array_get(hunts, i)));
	return EXIT_OK;
}

const CliCommand cancel_command = {"cancel", "HUNT|JOB...", "Stop hunts that are queued or running",
				   run_cancel};
