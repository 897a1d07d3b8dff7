#include "cli/cli.h"
#include "cli/range.h"
#include "hunt/follow/jobs.h"
#include "scheduler/wakeup.h"
#include "state/locks.h"
#include "sys/interrupt.h"
#include "sys/log.h"

#include <stdio.h>

/* `hunts` stays NULL where there is no range, and the daemon is only asked to look. */
static bool submit(const Cli *cli, const Range *range, int64_t **hunts, GError **error)
{
	g_autoptr(GPtrArray) jobs = job_load_all(cli->arguments[0], cli->state, error);
	g_autoptr(Store) store = jobs ? store_open(cli->state, STORE_WRITE, error) : NULL;

	if (!store)
		return false;
	if (!range->good && !range->bad && !range->benchmarks && !range->fresh) {
		g_autoptr(GHashTable) followed = follow_jobs(
			store, cli->state, (const char *const *)cli->arguments, true, error);

		return followed;
	}
	interrupt_catch();
	*hunts = range_request(store, cli->state, range, jobs, (HuntRequest){.detached = true},
			       error);
	return *hunts;
}

static void print_json(const int64_t *hunts, bool has_daemon)
{
	json_t *ids = json_array();

	for (; hunts && *hunts; hunts++)
		json_array_append_new(ids, json_integer(*hunts));

	cli_print_json(json_pack("{s:O?, s:o, s:b}", "hunt", json_array_get(ids, 0), "hunts", ids,
				 "daemon", has_daemon));
}

static int run_submit(int argc, char **argv)
{
	g_auto(Range) range = {range_of_history};
	const GOptionEntry entries[] = {RANGE_OPTION_ENTRIES(range), {0}};
	const CliSyntax syntax = {
		&submit_command, entries,
		"With a range, queues a hunt of it. Without one, asks the daemon to look at the "
		"job's\n"
		"branches now, as a git hook might. The work waits if no daemon is running.",
		1, 1};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;
	g_autofree int64_t *hunts = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error) || !submit(&cli, &range, &hunts, &error))
		return cli_fail(&cli, error);
	engine_notify(cli.state);

	bool has_daemon = state_has_daemon(cli.state);
	if (cli.json)
		print_json(hunts, has_daemon);
	for (const int64_t *hunt = hunts; !cli.json && hunt && *hunt; hunt++)
		printf("Queued as hunt %" G_GINT64_FORMAT ".\n", *hunt);
	if (!has_daemon)
		log_info("No daemon is running; the next `bisect daemon` will take this up.");
	return EXIT_OK;
}

const CliCommand submit_command = {"submit", "JOB [--good REV --bad REV]",
				   "Queue work for the daemon", run_submit};
