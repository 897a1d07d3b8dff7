#include "cli/cli.h"
#include "report/render.h"
#include "store/db.h"
#include "store/names.h"
#include "sys/log.h"

#include <stdio.h>

enum { DEFAULT_LIMIT = 200 };

static bool check_choice(const char *option, const char *value, const char *const *names,
			 GError **error)
{
	if (!value || g_strv_contains(names, value))
		return true;

	g_autofree char *choices = g_strjoinv(", ", (char **)names);
	return error_set(error, "%s: \"%s\" is not one of %s", option, value, choices);
}

static bool check_options(const ReportQuery *query, int limit, GError **error)
{
	if (limit < 0)
		return error_set(error, "--limit: %d is negative", limit);
	return check_choice("--status", query->status, status_names, error) &&
	       check_choice("--triage", query->triage, triage_names, error);
}

static void print_reports(const Cli *cli, const Reports *reports, const ReportQuery *query)
{
	bool is_filtered = query->job || query->status || query->only_real;
	unsigned limit = query->limit;
	size_t findings = reports->finding_count;

	if (cli->json) {
		cli_print_json(reports_to_json(reports));
	} else if (findings) {
		g_autofree char *text = reports_to_list(reports);

		fputs(text, stdout);
	} else {
		log_info("no %sfindings in %s", is_filtered ? "such " : "", cli->state);
	}
	if (limit && findings == limit)
		log_info("these are the newest %u; --limit 0 lists all", limit);
}

static int run_list(int argc, char **argv)
{
	g_autofree char *job = NULL, *status = NULL, *triage = NULL;
	gboolean real = FALSE;
	int limit = DEFAULT_LIMIT;
	const GOptionEntry options[] = {
		{"job", 0, 0, G_OPTION_ARG_STRING, &job, "Only this job's", "NAME"},
		{"real", 0, 0, G_OPTION_ARG_NONE, &real,
		 "Only confirmed, narrowed and gradual ones", NULL},
		{"status", 0, 0, G_OPTION_ARG_STRING, &status, "Only those with this status",
		 "STATUS"},
		{"triage", 0, 0, G_OPTION_ARG_STRING, &triage,
		 "Only real ones in this state, such as open", "STATE"},
		{"limit", 'n', 0, G_OPTION_ARG_INT, &limit, "The newest N (default: 200; 0: all)",
		 "N"},
		{0},
	};
	const CliSyntax syntax = {&list_command, options,
				  "Real regressions come first, then the newest."};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);

	const ReportQuery query = {.job = job,
				   .status = status,
				   .triage = triage,
				   .only_real = real || triage,
				   .limit = (unsigned)limit};
	if (!check_options(&query, limit, &error))
		return cli_fail(&cli, error);

	g_autoptr(Store) store = store_open(cli.state, STORE_READ, &error);
	g_autoptr(Reports) reports = store ? reports_load(store, cli.state, &query, &error) : NULL;
	if (!reports)
		return cli_fail(&cli, error);
	print_reports(&cli, reports, &query);
	return EXIT_OK;
}

const CliCommand list_command = {"list", "", "List the findings", run_list};
