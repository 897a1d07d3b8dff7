#include "cli/cli.h"
#include "cli/range.h"
#include "cli/summaries.h"
#include "cli/verdicts.h"
#include "store/hunt.h"
#include "sys/interrupt.h"
#include "sys/log.h"

static Reports *hunt(const Cli *cli, const RangeOptions *range, double patience, GError **error)
{
	g_autoptr(Job) job = job_load(cli->arguments[0], cli->state, error);
	g_autoptr(Store) store = job ? store_open(cli->state, STORE_WRITE, error) : NULL;

	if (!store)
		return NULL;
	interrupt_catch();
	int64_t id = range_request(store, cli->state, range,
				   (HuntRequest){.job = job, .patience = patience}, error);
	if (store_hunt(store, id).state == HUNT_DONE)
		log_info("This range has been hunted before; --fresh measures it anew.");
	if (!id || !hunt_await(store, cli->state, id, error)) {
		if (error_is(*error, ERROR_INTERRUPTED)) {
			g_clear_error(error);
			error_set(error, "interrupted; the same command carries on from here");
		}
		return NULL;
	}
	return reports_load(store, cli->state, &(ReportQuery){.hunt = id, .depth = REPORT_FULL},
			    error);
}

static int run_run(int argc, char **argv)
{
	g_auto(RangeOptions) range = {0};
	g_auto(Summaries) summaries = {0};
	double patience = HUNT_DEFAULT_PATIENCE;
	gboolean strict = FALSE;
	const GOptionEntry entries[] = {
		RANGE_OPTION_ENTRIES(range),
		{"wait-for-boards", 0, 0, G_OPTION_ARG_DOUBLE, &patience,
		 "When every board is lost, wait this long for one to return (default: 120)",
		 "SECONDS"},
		{"strict", 0, 0, G_OPTION_ARG_NONE, &strict,
		 "Exit with 3 if nothing is real, but some benchmark could not be judged", NULL},
		SUMMARY_OPTION_ENTRIES(summaries),
		{0},
	};
	const CliSyntax syntax = {
		&run_command, entries,
		"After Ctrl-C, the same command carries on where it stopped. Once it has "
		"finished,\n"
		"it prints the same verdict again unless the job has changed or --fresh is "
		"given.\n\n"
		"Exit status: 1 if a regression is real, 0 if none is, 2 for trouble.\n"
		"With --strict, 0 only for the verdict \"clear\", and 3 for \"unproven\".",
		1, 1};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error) ||
	    !summaries_check(&cli, &summaries, &error))
		return cli_fail(&cli, error);

	g_autoptr(Reports) reports = hunt(&cli, &range, patience > 0 ? patience : -1, &error);
	if (!reports) {
		summaries_write_trouble(&summaries, cli.arguments[0], error);
		return cli_fail(&cli, error);
	}
	if (summaries_take_output(&summaries))
		verdicts_warn(reports);
	else
		verdicts_print(&cli, reports);
	if (!summaries_write(&summaries, reports))
		return EXIT_TROUBLE;
	return verdicts_exit_status(reports_verdict(reports), strict);
}

const CliCommand run_command = {"run", "JOB --good REV --bad REV",
				"Find, bisect and confirm each regression in a range", run_run};
