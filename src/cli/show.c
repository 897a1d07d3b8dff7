#include "cli/cli.h"
#include "cli/output.h"
#include "report/choose.h"
#include "report/render.h"
#include "store/db.h"

#include <stdio.h>

static bool write_html(const Reports *reports, const RenderOptions *options, const char *path,
		       GError **error)
{
	g_autofree char *page = reports_to_html(reports, options);

	return output_write_text(path, page, error);
}

static void print_reports(const Cli *cli, const Reports *reports, const RenderOptions *options)
{
	if (cli->json) {
		cli_print_json(reports_to_json(reports));
		return;
	}
	for (size_t i = 0; i < reports->count; i++) {
		g_autofree char *text = report_to_text(&reports->reports[i], options);

		printf("%s%s", i ? "\n" : "", text);
	}
}

static int run_show(int argc, char **argv)
{
	g_autofree char *job = NULL, *html = NULL;
	gboolean evidence = FALSE, no_commit = FALSE;
	const GOptionEntry options[] = {
		{"evidence", 'e', 0, G_OPTION_ARG_NONE, &evidence,
		 "Add every function, whole names, and each commit and run", NULL},
		{"html", 0, 0, G_OPTION_ARG_FILENAME, &html,
		 "Write one self-contained page instead (- for standard output)", "FILE"},
		{"job", 0, 0, G_OPTION_ARG_STRING, &job, "Only this job's findings", "NAME"},
		{"no-commit", 0, 0, G_OPTION_ARG_NONE, &no_commit,
		 "Leave out the commit's message and diff", NULL},
		{0},
	};
	const CliSyntax syntax = {&show_command, options,
				  "SHA is the id of a culprit or of a candidate, or its start.", 1,
				  1};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error) ||
	    !output_leaves_json_alone(&cli, html, &error))
		return cli_fail(&cli, error);

	const ReportQuery query = {.commit = cli.arguments[0], .job = job, .depth = REPORT_FULL};
	const RenderOptions render = {.state = cli.state,
				      .travels = html != NULL,
				      .evidence = evidence,
				      .no_commit = no_commit,
				      .color = cli_wants_color()};
	g_autoptr(Store) store = store_open(cli.state, STORE_READ, &error);
	g_autoptr(Reports) reports =
		store ? reports_choose(store, cli.state, &query, &error) : NULL;

	if (!reports || (html && !write_html(reports, &render, html, &error)))
		return cli_fail(&cli, error);
	if (!html || cli.json)
		print_reports(&cli, reports, &render);
	return EXIT_OK;
}

const CliCommand show_command = {"show", "SHA", "Show the report on a commit", run_show};
