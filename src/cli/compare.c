#include "cli/hunting.h"
#include "cli/range.h"
#include "cli/revisions.h"

typedef struct {
	const Cli *cli;
	const RangeOptions *scope;
} Sides;

/* Only a job of several components takes a list, so a lone revision may hold a comma. */
static char **split_side(const Job *job, const char *side)
{
	return g_strsplit(side, ",", job->component_count > 1 ? 0 : 1);
}

static int64_t request_comparison(Store *store, const char *state, HuntRequest request,
				  const void *data, GError **error)
{
	const Sides *sides = data;
	g_auto(GStrv) before = split_side(request.job, sides->cli->arguments[1]);
	g_auto(GStrv) after = split_side(request.job, sides->cli->arguments[2]);

	if (!*before || !*after)
		return error_set(error, "a revision is empty");

	g_autofree const char **good = cli_match_revisions(request.job, before, "BEFORE", error);
	g_autofree const char **bad =
		good ? cli_match_revisions(request.job, after, "AFTER", error) : NULL;
	if (!bad)
		return 0;
	request.kind = "compare";
	request.good = good;
	request.bad = bad;
	request.benchmarks = (const char *const *)sides->scope->benchmarks;
	request.fresh = sides->scope->fresh;
	return hunt_request(store, state, &request, error);
}

static int run_compare(int argc, char **argv)
{
	g_auto(Cli) cli = {0};
	g_auto(RangeOptions) scope = {0};
	const Sides sides = {&cli, &scope};
	g_auto(Hunting) hunting = {request_comparison, &sides, "This has been compared before",
				   HUNT_DEFAULT_PATIENCE, .strict = TRUE};
	const GOptionEntry entries[] = {
		SCOPE_OPTION_ENTRIES(scope),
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

	if (!cli_parse(&cli, &syntax, argc, argv, &error) ||
	    !summaries_check(&cli, &hunting.summaries, &error))
		return cli_fail(&cli, error);
	return hunting_run(&cli, &hunting);
}

const CliCommand compare_command = {"compare", "JOB BEFORE AFTER",
				    "Measure two revisions against each other", run_compare};
