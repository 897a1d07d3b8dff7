#include "actions/status.h"
#include "cli/cli.h"
#include "report/status.h"

#include <stdio.h>
#include <time.h>

static int run_status(int argc, char **argv)
{
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &(CliSyntax){&status_command}, argc, argv, &error))
		return cli_fail(&cli, error);

	g_autoptr(Store) store = store_open(cli.state, STORE_READ, &error);
	if (!store)
		return cli_fail(&cli, error);
	store_begin(store);

	g_autoptr(json_t) status = status_gather(store, cli.state);
	if (!store_commit(store, &error))
		return cli_fail(&cli, error);
	if (cli.json) {
		cli_print_json(status);
	} else {
		g_autofree char *text =
			status_to_text(status, (double)time(NULL), cli_wants_color());

		fputs(text, stdout);
	}
	return EXIT_OK;
}

const CliCommand status_command = {"status", "", "Show jobs, work in hand, boards and the outbox",
				   run_status};
