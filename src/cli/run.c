#include "cli/cli.h"
#include "cli/range.h"
#include "cli/summaries.h"
#include "cli/verdicts.h"
#include "store/hunt.h"
#include "sys/interrupt.h"
#include "sys/log.h"

/* One job of a matrix that fails must not hide what the others found. */
static bool check_ends(Store *store, const GPtrArray *jobs, const int64_t *hunts, bool *has_trouble,
		       GError **error)
{
	g_autoptr(GString) causes = g_string_new(NULL);
	unsigned failed = 0;

	if (jobs->len == 1)
		return hunt_check_end(store, hunts[0], error);
	for (unsigned i = 0; i < jobs->len; i++) {
		g_autoptr(GError) why = NULL;

		if (!hunt_check_end(store, hunts[i], &why))
			g_string_append_printf(causes, "%s%s: %s", failed++ ? "\n" : "",
					       ((const Job *)jobs->pdata[i])->name, why->message);
	}
	if (failed == jobs->len)
		return error_set(error, "%s", causes->str);
	if (failed > 0)
		log_error("%s", causes->str);
	*has_trouble = failed > 0;
	return true;
}

static bool are_done(Store *store, const int64_t *hunts)
{
	while (*hunts && store_hunt(store, *hunts).state == HUNT_DONE)
		hunts++;
	return !*hunts;
}

static Reports *hunt(const Cli *cli, const RangeOptions *range, double patience, bool *has_trouble,
		     GError **error)
{
	g_autoptr(GPtrArray) jobs = job_load_all(cli->arguments[0], cli->state, error);
	g_autoptr(Store) store = jobs ? store_open(cli->state, STORE_WRITE, error) : NULL;

	if (!store)
		return NULL;
	interrupt_catch();
	g_autofree int64_t *hunts = range_request_all(store, cli->state, range, jobs,
						      (HuntRequest){.patience = patience}, error);
	if (hunts && are_done(store, hunts))
		log_info("This range has been hunted before; --fresh measures it anew.");
	if (!hunts || !hunts_await(store, cli->state, hunts, error)) {
		if (error_is(*error, ERROR_INTERRUPTED)) {
			g_clear_error(error);
			error_set(error, "interrupted; the same command carries on from here");
		}
		return NULL;
	}
	if (!check_ends(store, jobs, hunts, has_trouble, error))
		return NULL;
	return reports_load(
		store, cli->state,
		&(ReportQuery){.hunt = hunts[0], .more_hunts = hunts + 1, .depth = REPORT_FULL},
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

	bool has_trouble = false;
	g_autoptr(Reports) reports =
		hunt(&cli, &range, patience > 0 ? patience : -1, &has_trouble, &error);
	if (!reports) {
		summaries_write_trouble(&summaries, cli.arguments[0], error);
		return cli_fail(&cli, error);
	}
	if (summaries_take_output(&summaries))
		verdicts_warn(reports);
	else
		verdicts_print(&cli, reports);
	if (!summaries_write(&summaries, reports) || (has_trouble && !reports_any_real(reports)))
		return EXIT_TROUBLE;
	return verdicts_exit_status(reports_verdict(reports), strict);
}

const CliCommand run_command = {"run", "JOB --good REV --bad REV",
				"Find, bisect and confirm each regression in a range", run_run};
