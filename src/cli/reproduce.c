#include "cli/board_option.h"
#include "cli/verdicts.h"
#include "job/value.h"
#include "reproduce/builds.h"
#include "reproduce/outcome.h"
#include "reproduce/prepare.h"
#include "sys/interrupt.h"
#include "sys/log.h"

#include <stdio.h>

typedef struct {
	char *from, *job, *ssh, *fix, *build_only;
	gboolean yes, strict;
	BoardOption board;
	Overrides overrides;
	BoardSpec own_board; /* from --ssh, or this machine */
} Options;

static void options_clear(Options *options)
{
	g_free(options->from);
	g_free(options->job);
	g_free(options->ssh);
	g_free(options->fix);
	g_free(options->build_only);
	board_option_clear(&options->board);
	g_strfreev(options->overrides.repos);
	g_strfreev(options->overrides.env);
	g_strfreev(options->overrides.folders);
	g_free(options->own_board.name);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static bool ask(const Manifest *manifest, const Options *options, GError **error)
{
	g_autofree char *description = manifest_describe(manifest);
	char answer[16];

	fprintf(stderr, "%s\n", description);
	if (options->yes)
		return true;
	fputs("These commands come from the manifest, and will run as you. Run them? [y/N] ",
	      stderr);
	if (!fgets(answer, sizeof answer, stdin)) {
		fputc('\n', stderr);
		return error_set(error,
				 "nothing was run, as no answer came; --yes runs the commands "
				 "without asking");
	}
	g_strstrip(answer);
	return g_ascii_strcasecmp(answer, "y") == 0 || g_ascii_strcasecmp(answer, "yes") == 0 ||
	       error_set(error, "nothing was run");
}

static const BoardSpec *ssh_board(Options *options, const BoardSpec *defaults, GError **error)
{
	const char *problem = *options->ssh ? value_check_word(options->ssh) : "is empty";

	if (problem || options->board.name) {
		error_set(error, "--ssh %s", problem ? problem : "cannot be given with --board");
		return NULL;
	}
	options->own_board = *defaults;
	options->own_board.kind = BOARD_SSH;
	options->own_board.ssh = options->ssh;
	options->own_board.name = g_strdelimit(g_strdup(options->ssh), "/=", '-');
	return &options->own_board;
}

/* NULL without an error leaves the job its own boards. */
static const BoardSpec *choose_board(Options *options, const Origin *origin, const char *state,
				     GError **error)
{
	const BoardSpec *this_machine = origin->manifest->job->boards;
	const Job *stored = origin->stored;
	const char *name = options->board.name;

	if (options->ssh)
		return ssh_board(options, this_machine, error);
	if (options->board.site_path)
		return board_option_find(&options->board, state, error);
	if (!name)
		return stored ? NULL : this_machine;
	for (size_t i = 0; stored && i < stored->board_count; i++)
		if (g_str_equal(stored->boards[i].name, name))
			return &stored->boards[i];
	if (g_str_equal(name, this_machine->name))
		return this_machine;
	return board_option_find(&options->board, state, error);
}

/* A view that borrows all its members. */
static Job job_to_run(const Origin *origin, const BoardSpec *board)
{
	Job job = *origin->manifest->job;

	job.boards = board ? (BoardSpec *)board : origin->stored->boards;
	job.board_count = board ? 1 : origin->stored->board_count;
	if (origin->stored) {
		job.builders = origin->stored->builders;
		job.cache_limit = origin->stored->cache_limit;
	}
	return job;
}

static int build_only(const Cli *cli, const Manifest *manifest, const Job *job, const char *fix,
		      const char *folder, GError **error)
{
	g_autoptr(json_t) built = builds_export(manifest, job, cli->state, fix, folder, error);
	const char *side;
	json_t *entry;

	if (!built)
		return EXIT_TROUBLE;
	if (cli->json) {
		cli_print_json(json_pack("{s:[],s:O}", "regressions", "built", built));
		return EXIT_OK;
	}
	json_object_foreach (built, side, entry)
		printf("%-10s %s\n", side, json_get_text(entry, "folder"));
	return EXIT_OK;
}

static int measure(const Cli *cli, const Manifest *manifest, const Job *job, const char *fix,
		   bool strict, GError **error)
{
	const RenderOptions render = {
		.state = cli->state, .no_commit = true, .color = cli_wants_color()};
	g_auto(Rerun) rerun = {0};
	g_auto(Rerun) fixed = {0};

	if (!rerun_measure(&rerun, manifest, job, cli->state, NULL, error) ||
	    (fix && !rerun_measure(&fixed, manifest, job, cli->state, fix, error)))
		return EXIT_TROUBLE;
	if (fix)
		rerun_doubt_fix(&rerun, &fixed);
	if (cli->json) {
		cli_print_json(rerun_to_json(&rerun, fix ? &fixed : NULL));
	} else {
		g_autofree char *text = rerun_to_text(&rerun, fix ? &fixed : NULL, &render);

		fputs(text, stdout);
	}

	RangeVerdict verdict = fix ? fixed.verdict : rerun.verdict;
	if (verdict == VERDICT_UNPROVEN)
		log_warning("the result is inconclusive: these runs could not tell");
	return verdicts_exit_status(verdict, strict);
}

static bool find_origin(Origin *origin, const Cli *cli, const Options *options, GError **error)
{
	const char *commit = cli->arguments[0];

	if (options->from ? !origin_from_file(origin, options->from, commit, options->job, error)
			  : !origin_from_state(origin, cli->state, commit, options->job, error))
		return false;
	return prepare_overrides(origin->manifest, &options->overrides, error);
}

static int reproduce(const Cli *cli, Options *options, GError **error)
{
	g_auto(Origin) origin = {0};
	g_autofree char *fix = NULL;

	if (!find_origin(&origin, cli, options, error))
		return EXIT_TROUBLE;

	const BoardSpec *board = choose_board(options, &origin, cli->state, error);
	if (*error || (options->from && !ask(origin.manifest, options, error)))
		return EXIT_TROUBLE;
	interrupt_catch();
	if (!prepare_sources(&origin, cli->state, &options->overrides, error))
		return EXIT_TROUBLE;
	if (options->fix)
		fix = prepare_fix(origin.manifest, cli->state, options->fix, error);
	if (*error)
		return EXIT_TROUBLE;

	const Job job = job_to_run(&origin, board);
	if (options->build_only)
		return build_only(cli, origin.manifest, &job, fix, options->build_only, error);
	return measure(cli, origin.manifest, &job, fix, options->strict, error);
}

static int run_reproduce(int argc, char **argv)
{
	g_auto(Options) options = {0};
	const GOptionEntry entries[] = {
		{"from", 0, 0, G_OPTION_ARG_FILENAME, &options.from,
		 "Take the finding from a saved message or a manifest", "FILE|URL"},
		{"yes", 'y', 0, G_OPTION_ARG_NONE, &options.yes, "Run its commands without asking",
		 NULL},
		{"job", 0, 0, G_OPTION_ARG_STRING, &options.job,
		 "Of several jobs that found the commit, use this one", "NAME"},
		{"board", 'b', 0, G_OPTION_ARG_STRING, &options.board.name,
		 "Measure on this board of the job or site, or \"here\"", "NAME"},
		{"site", 0, 0, G_OPTION_ARG_FILENAME, &options.board.site_path,
		 "Look for the board in this site file", "FILE"},
		{"ssh", 0, 0, G_OPTION_ARG_STRING, &options.ssh,
		 "Measure on this machine, over ssh", "[USER@]HOST"},
		{"repo", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.overrides.repos,
		 "Take a component's commits from your own clone", "[NAME=]PATH"},
		{"files", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.overrides.folders,
		 "Look here for files that the manifest only pins", "DIR"},
		{"env", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.overrides.env,
		 "Change one of the job's variables", "NAME=VALUE"},
		{"fix", 0, 0, G_OPTION_ARG_FILENAME, &options.fix,
		 "Tell how much of the loss this patch or commit wins back", "FILE|REV"},
		{"strict", 0, 0, G_OPTION_ARG_NONE, &options.strict,
		 "Exit with 3 if the runs neither show it nor rule it out", NULL},
		{"build-only", 0, 0, G_OPTION_ARG_FILENAME, &options.build_only,
		 "Stop after building, and leave each side in this folder", "DIR"},
		{0},
	};
	const CliSyntax syntax = {
		&reproduce_command, entries,
		"SHA is the culprit's id, or its start. Without --from, the finding and the "
		"boards\n"
		"are those of the state folder; with it, this machine is the board.\n\n"
		"Exit status: 1 if the regression is there (with --fix: still there), 0 if it is\n"
		"not or the runs cannot tell (with --strict: 3 for that), 2 for trouble.",
		1, 1};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);

	int status = reproduce(&cli, &options, &error);
	return error ? cli_fail(&cli, error) : status;
}

const CliCommand reproduce_command = {"reproduce", "SHA [--from FILE|URL]",
				      "Rebuild both sides of a finding and measure them again",
				      run_reproduce};
