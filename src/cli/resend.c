#include "actions/resend.h"
#include "cli/cli.h"
#include "state/locks.h"

#include <stdio.h>

static int run_resend(int argc, char **argv)
{
	gboolean drop = FALSE;
	const GOptionEntry entries[] = {
		{"drop", 0, 0, G_OPTION_ARG_NONE, &drop, "Give them up for good instead", NULL},
		{0},
	};
	const CliSyntax syntax = {
		&resend_command, entries,
		"These are the messages that `bisect status` shows as waiting or failed. JOB is a\n"
		"job's name; without one, all jobs are meant. The daemon sends them.",
		0, CLI_ANY_NUMBER};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;
	int64_t count = 0;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);

	g_autoptr(Store) store = store_open(cli.state, STORE_WRITE, &error);
	if (!store || !messages_resend(store, cli.state, (const char *const *)cli.arguments, drop,
				       &count, &error))
		return cli_fail(&cli, error);
	if (cli.json) {
		cli_print_json(json_pack("{s:I}", drop ? "dropped" : "queued", (json_int_t)count));
		return EXIT_OK;
	}
	printf("%s %" G_GINT64_FORMAT " message%s.\n", drop ? "Dropped" : "Queued", count,
	       count == 1 ? "" : "s");
	if (count && !drop && !state_has_daemon(cli.state))
		puts("No daemon is running: `bisect daemon --once` sends what is queued.");
	return EXIT_OK;
}

const CliCommand resend_command = {"resend", "[JOB...]",
				   "Send again the messages that nobody accepted", run_resend};
