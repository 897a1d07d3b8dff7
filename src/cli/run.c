#include "cli/hunting.h"

static int run_run(int argc, char **argv)
{
	g_auto(Hunting) hunting = {
		{range_of_history}, "This range has been hunted before", HUNT_DEFAULT_PATIENCE};
	const GOptionEntry entries[] = {
		RANGE_OPTION_ENTRIES(hunting.range),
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

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);
	return hunting_run(&cli, &hunting);
}

const CliCommand run_command = {"run", "JOB --good REV --bad REV",
				"Find, bisect and confirm each regression in a range", run_run};
