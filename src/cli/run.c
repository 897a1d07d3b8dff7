#include "cli/hunting.h"
#include "cli/range.h"

static int64_t request_range(Store *store, const char *state, HuntRequest request,
			     const void *range, GError **error)
{
	return range_request(store, state, range, request, error);
}

static int run_run(int argc, char **argv)
{
	g_auto(RangeOptions) range = {0};
	g_auto(Hunting) hunting = {request_range, &range, "This range has been hunted before",
				   HUNT_DEFAULT_PATIENCE};
	const GOptionEntry entries[] = {
		RANGE_OPTION_ENTRIES(range),
		{"faster", 0, 0, G_OPTION_ARG_NONE, &hunting.names_gains,
		 "Also name the commits that made things faster", NULL},
		{"strict", 0, 0, G_OPTION_ARG_NONE, &hunting.strict,
		 "Exit with 3 if nothing is real, but some benchmark could not be judged", NULL},
		HUNTING_OPTION_ENTRIES(hunting),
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
	    !summaries_check(&cli, &hunting.summaries, &error))
		return cli_fail(&cli, error);
	hunting.fresh_gains = range.fresh;
	return hunting_run(&cli, &hunting);
}

const CliCommand run_command = {"run", "JOB --good REV --bad REV",
				"Find, bisect and confirm each regression in a range", run_run};
