#include "cli/cli.h"

#include "cli/options.h"
#include "sys/log.h"

#include <stdio.h>
#include <unistd.h>

void cli_clear(Cli *cli)
{
	g_free(cli->state);
	g_strfreev(cli->arguments);
}

static char *state_folder(const char *given)
{
	if (!given)
		given = g_getenv("BISECT_STATE");
	if (given && *given)
		return g_canonicalize_filename(given, NULL);

	const char *home = g_getenv("XDG_STATE_HOME");
	if (home && g_path_is_absolute(home))
		return g_build_filename(home, "bisect", NULL);
	return g_build_filename(g_get_home_dir(), ".local", "state", "bisect", NULL);
}

static bool check_argument_count(const Cli *cli, const CliSyntax *syntax, GError **error)
{
	const CliCommand *command = syntax->command;

	if (cli->argument_count < syntax->min_arguments)
		return error_set(error, "an argument is missing; usage: bisect %s %s",
				 command->name, command->arguments);
	if (cli->argument_count > syntax->max_arguments)
		return error_set(error, "unexpected argument \"%s\"; usage: bisect %s %s",
				 cli->arguments[syntax->max_arguments], command->name,
				 command->arguments);
	return true;
}

bool cli_asks_for_json(int argc, char **argv)
{
	for (int i = 1; i < argc && !g_str_equal(argv[i], "--"); i++)
		if (g_str_equal(argv[i], "--json"))
			return true;
	return false;
}

bool cli_parse(Cli *cli, const CliSyntax *syntax, int argc, char **argv, GError **error)
{
	g_autofree char *state = NULL;
	gboolean quiet = FALSE;
	const GOptionEntry common[] = {
		{"state", 0, 0, G_OPTION_ARG_FILENAME, &state,
		 "The state folder (default: $BISECT_STATE, else $XDG_STATE_HOME/bisect)", "DIR"},
		{"json", 0, 0, G_OPTION_ARG_NONE, &cli->json, "Print one JSON document", NULL},
		{"quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet, "Show no progress", NULL},
		{"verbose", 'v', 0, G_OPTION_ARG_NONE, &cli->verbose, "Show every step", NULL},
		{0},
	};

	if (!options_parse(syntax, common, argc, argv, &cli->arguments, error)) {
		cli->json = cli_asks_for_json(argc, argv);
		return false;
	}
	if (state && !*state)
		return error_set(error, "--state is empty; name a folder");

	cli->argument_count = (int)g_strv_length(cli->arguments);
	cli->state = state_folder(state);
	if (quiet || cli->verbose)
		log_set_level(cli->verbose ? LOG_LEVEL_DEBUG : LOG_LEVEL_WARNING);
	return check_argument_count(cli, syntax, error);
}

int cli_fail(const Cli *cli, const GError *error)
{
	log_error("%s", error->message);
	if (cli->json)
		cli_print_json(json_pack("{s:o}", "error", json_text(error->message)));
	return EXIT_TROUBLE;
}

void cli_offer_to_resume(GError **error)
{
	if (!error_is(*error, ERROR_INTERRUPTED))
		return;
	g_clear_error(error);
	error_set(error, "interrupted; the same command carries on from here");
}

void cli_print_json(json_t *document)
{
	json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
	putchar('\n');
	json_decref(document);
}

bool cli_wants_color(void)
{
	const char *no_color = g_getenv("NO_COLOR");

	return isatty(STDOUT_FILENO) && !(no_color && *no_color) &&
	       g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}
