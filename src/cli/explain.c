#include "actions/explain.h"
#include "cli/cli.h"
#include "report/choose.h"
#include "report/render.h"
#include "sys/interrupt.h"

#include <stdio.h>

static Reports *explain(const Cli *cli, const char *job, bool fresh, GError **error)
{
	const ReportQuery query = {.commit = cli->arguments[0], .job = job, .depth = REPORT_FULL};
	/* A mistyped id or state folder must create nothing. */
	g_autoptr(Store) reader = store_open(cli->state, STORE_READ, error);
	g_autoptr(Reports) known =
		reader ? reports_choose(reader, cli->state, &query, error) : NULL;

	g_clear_pointer(&reader, store_close);

	g_autoptr(Store) store = known ? store_open(cli->state, STORE_WRITE, error) : NULL;

	if (!store)
		return NULL;
	interrupt_catch();
	if (culprit_explain(store, cli->state, known, fresh, error))
		return reports_choose(store, cli->state, &query, error);
	cli_offer_to_resume(error);
	return NULL;
}

static int run_explain(int argc, char **argv)
{
	g_autofree char *job = NULL;
	gboolean fresh = FALSE;
	const GOptionEntry options[] = {
		{"fresh", 0, 0, G_OPTION_ARG_NONE, &fresh,
		 "Also repeat the experiments that it has had", NULL},
		{"job", 0, 0, G_OPTION_ARG_STRING, &job, "Only this job's findings", "NAME"},
		{0},
	};
	const CliSyntax syntax = {
		&explain_command, options,
		"SHA is the id of a confirmed culprit, or its start. The job file is read again.\n"
		"Layouts and passes need builds that pass $BISECT_CFLAGS to the compiler and\n"
		"$BISECT_LDFLAGS to the linker; the revert needs nothing.\n\n"
		"Exit status: 0 whatever the experiments show, 2 for trouble.",
		1, 1};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);

	g_autoptr(Reports) reports = explain(&cli, job, fresh, &error);
	const RenderOptions render = {
		.state = cli.state, .no_commit = true, .color = cli_wants_color()};

	if (!reports)
		return cli_fail(&cli, error);
	if (cli.json) {
		cli_print_json(reports_to_json(reports));
	} else {
		g_autofree char *text = report_to_text(reports->reports, &render);

		fputs(text, stdout);
	}
	return EXIT_OK;
}

const CliCommand explain_command = {
	"explain", "SHA", "Test a culprit: is it layout, which pass, does a revert cure it",
	run_explain};
