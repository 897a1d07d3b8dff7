#include "cli/cli.h"
#include "cli/range.h"
#include "hunt/followed.h"
#include "scheduler/wakeup.h"
#include "state/locks.h"
#include "sys/interrupt.h"
#include "sys/log.h"

#include <stdio.h>

/* `hunt` stays 0 where there is no range, and the daemon is only asked to look. */
static bool submit(const Cli *cli, const RangeOptions *range, int64_t *hunt, GError **error)
{
	g_autoptr(Job) job = job_load(cli->arguments[0], cli->state, error);
	g_autoptr(Store) store = job ? store_open(cli->state, STORE_WRITE, error) : NULL;

	if (!store)
		return false;
	if (!range->good && !range->bad && !range->benchmarks && !range->fresh) {
		g_autoptr(GHashTable) followed =
			follow_jobs(store, cli->state, (const char *const *)cli->arguments, error);

		return followed;
	}
	interrupt_catch();
	*hunt = range_request(store, cli->state, range, (HuntRequest){.job = job, .detached = true},
			      error);
	return *hunt;
}

static int run_submit(int argc, char **argv)
{
	g_auto(RangeOptions) range = {0};
	const GOptionEntry entries[] = {RANGE_OPTION_ENTRIES(range), {0}};
	const CliSyntax syntax = {
		&submit_command, entries,
		"With a range, queues a hunt of it. Without one, asks the daemon to look at the "
		"job's\n"
		"branches now, as a git hook might. The work waits if no daemon is running.",
		1, 1};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;
	int64_t hunt = 0;

	if (!cli_parse(&cli, &syntax, argc, argv, &error) || !submit(&cli, &range, &hunt, &error))
		return cli_fail(&cli, error);
	engine_notify(cli.state);

	bool has_daemon = state_has_daemon(cli.state);
	if (cli.json) {
		g_autoptr(json_t) document =
			json_pack("{s:o, s:b}", "hunt", hunt ? json_integer(hunt) : json_null(),
				  "daemon", has_daemon);

		cli_print_json(document);
	} else if (hunt) {
		printf("Queued as hunt %" G_GINT64_FORMAT ".\n", hunt);
	}
	if (!has_daemon)
		log_info("No daemon is running; the next `bisect daemon` will take this up.");
	return EXIT_OK;
}

const CliCommand submit_command = {"submit", "JOB [--good REV --bad REV]",
				   "Queue work for the daemon", run_submit};
