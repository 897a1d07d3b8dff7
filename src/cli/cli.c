#include "cli/cli.h"

#include "sys/log.h"
#include "sys/text.h"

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

static void add_names(GPtrArray *names, const GOptionEntry *entry)
{
	for (; entry && entry->long_name && *entry->long_name; entry++)
		g_ptr_array_add(names, (char *)entry->long_name);
}

static bool explain_bad_option(const CliSyntax *syntax, const GOptionEntry *common, GError **error)
{
	const char *command = syntax->command->name, *option = strstr((*error)->message, "--");
	g_autofree char *cause = g_strdup((*error)->message);
	g_autofree char *typed = option ? g_strndup(option + 2, strcspn(option + 2, "=")) : NULL;
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	const char *nearest = NULL;

	add_names(names, syntax->options);
	add_names(names, common);
	g_ptr_array_add(names, NULL);
	if (typed && g_error_matches(*error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
		nearest = text_nearest(typed, (const char *const *)names->pdata);
	g_clear_error(error);
	cause[0] = g_ascii_tolower(cause[0]);
	if (nearest)
		return error_set(error, "%s: %s (did you mean --%s?)", command, cause, nearest);
	return error_set(error, "%s: %s; see \"bisect %s --help\"", command, cause, command);
}

static bool takes_value(const GOptionEntry *entry, const char *long_name, char short_name)
{
	for (; entry && entry->long_name; entry++)
		if (long_name ? g_str_equal(entry->long_name, long_name)
			      : entry->short_name == short_name)
			return entry->arg != G_OPTION_ARG_NONE;
	return false;
}

/* Adds an option, with "-gp42" as "-gp" and "42", and says whether the next word is its value. */
static bool add_option(GPtrArray *words, const char *word, const GOptionEntry *options)
{
	bool is_long = word[1] == '-';
	size_t end = 1;

	while (!is_long && word[end] && !takes_value(options, NULL, word[end]))
		end++;
	if (!is_long && word[end] && word[end + 1]) {
		g_ptr_array_add(words, g_strndup(word, end + 1));
		g_ptr_array_add(words, g_strdup(word + end + 1));
		return false;
	}
	g_ptr_array_add(words, g_strdup(word));
	return is_long ? g_str_equal(word, "--state") || takes_value(options, word + 2, 0)
		       : word[end] != '\0';
}

/* GLib takes no value that is attached to its letter, and would take a command's options for ours.
 */
static GStrv spell_out(const CliSyntax *syntax, int argc, char **argv)
{
	GPtrArray *words = g_ptr_array_new();
	bool is_value = true; /* as the command's name is, in a way */
	int at = 0;

	for (; at < argc && (is_value || !g_str_equal(argv[at], "--")); at++) {
		bool is_option = !is_value && argv[at][0] == '-' && argv[at][1];

		if (!is_value && !is_option && syntax->ends_in_command) {
			g_ptr_array_add(words, g_strdup("--"));
			break;
		}
		if (!is_option)
			g_ptr_array_add(words, g_strdup(argv[at]));
		is_value = is_option && add_option(words, argv[at], syntax->options);
	}
	for (; at < argc; at++)
		g_ptr_array_add(words, g_strdup(argv[at]));
	g_ptr_array_add(words, NULL);
	return (GStrv)g_ptr_array_free(words, FALSE);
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
		{G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli->arguments, NULL,
		 NULL},
		{0},
	};
	g_autofree char *program = g_strconcat("bisect ", syntax->command->name, NULL);
	g_autoptr(GOptionContext) context = g_option_context_new(syntax->command->arguments);

	g_set_prgname(program);
	g_option_context_set_summary(context, syntax->command->summary);
	g_option_context_set_description(context, syntax->details);
	if (syntax->options)
		g_option_context_add_main_entries(context, syntax->options, NULL);
	g_option_context_add_main_entries(context, common, NULL);
	g_auto(GStrv) words = spell_out(syntax, argc, argv);
	if (!g_option_context_parse_strv(context, &words, error)) {
		cli->json = cli_asks_for_json(argc, argv);
		return explain_bad_option(syntax, common, error);
	}
	if (state && !*state)
		return error_set(error, "--state is empty; name a folder");

	if (!cli->arguments)
		cli->arguments = g_new0(char *, 1);
	cli->argument_count = (int)g_strv_length(cli->arguments);
	cli->state = state_folder(state);
	if (quiet || cli->verbose)
		log_set_level(cli->verbose ? LOG_LEVEL_DEBUG : LOG_LEVEL_WARNING);
	return check_argument_count(cli, syntax, error);
}

int cli_fail(const Cli *cli, const GError *error)
{
	log_error("%s", error->message);
	if (cli->json) {
		g_autoptr(json_t) document = json_pack("{s:o}", "error", json_text(error->message));
		cli_print_json(document);
	}
	return EXIT_TROUBLE;
}

void cli_print_json(const json_t *document)
{
	json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
	putchar('\n');
}

bool cli_wants_color(void)
{
	const char *no_color = g_getenv("NO_COLOR");

	return isatty(STDOUT_FILENO) && !(no_color && *no_color) &&
	       g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}
