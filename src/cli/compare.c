#include "cli/hunting.h"
#include "cli/revisions.h"

/* Only a job of several components takes a list, so a lone revision may hold a comma. */
static const char **read_side(const Job *job, const char *side, const char *name, Arena *arena,
			      GError **error)
{
	char **values = arena_keep(arena, g_strsplit(side, ",", job->component_count > 1 ? 0 : 1));

	for (char **value = values; *value; value++)
		arena_keep(arena, *value);
	if (*values)
		return cli_match_revisions(job, values, name, arena, error);
	error_set(error, "a revision is empty");
	return NULL;
}

static bool set_sides(const Range *range, HuntRequest *request, Arena *arena, GError **error)
{
	const Cli *cli = range->data;

	request->kind = "compare";
	request->good = read_side(request->job, cli->arguments[1], "BEFORE", arena, error);
	if (request->good)
		request->bad = read_side(request->job, cli->arguments[2], "AFTER", arena, error);
	return request->bad != NULL;
}

static int run_compare(int argc, char **argv)
{
	g_auto(Cli) cli = {0};
	g_auto(Hunting) hunting = {{set_sides, &cli},
				   "This has been compared before",
				   HUNT_DEFAULT_PATIENCE,
				   .strict = TRUE};
	const GOptionEntry entries[] = {
		SCOPE_OPTION_ENTRIES(hunting.range),
		HUNTING_OPTION_ENTRIES(hunting),
		{0},
	};
	const CliSyntax syntax = {
		&compare_command, entries,
		"BEFORE and AFTER are any two revisions, related or not. With several components,\n"
		"write NAME=REV,NAME=REV; one that is left out is at the tip of its branch. "
		"Nothing\n"
		"between them is built, and nobody is blamed.\n\n"
		"Exit status: 0 if clear, 1 if AFTER is worse, 2 for trouble, 3 if some benchmark\n"
		"could not be judged.",
		3, 3};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);
	return hunting_run(&cli, &hunting);
}

const CliCommand compare_command = {"compare", "JOB BEFORE AFTER",
				    "Measure two revisions against each other", run_compare};
