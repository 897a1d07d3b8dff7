/* What all commands share: the common options, and how they end. */
#pragma once

#include "sys/json.h"

enum { EXIT_OK = 0, EXIT_REGRESSION = 1, EXIT_TROUBLE = 2, EXIT_UNPROVEN = 3 };

typedef struct {
	const char *name;
	const char *arguments; /* for the usage line */
	const char *summary;
	int (*run)(int argc, char **argv);
} CliCommand;

typedef struct {
	char *state; /* the state folder: absolute, and perhaps not there yet */
	gboolean json, verbose;
	char **arguments; /* all that is not an option, and all after "--" */
	int argument_count;
} Cli;

void cli_clear(Cli *cli);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cli, cli_clear)

enum { CLI_ANY_NUMBER = G_MAXINT };

typedef struct {
	const CliCommand *command;
	const GOptionEntry *options; /* besides --state, --json, --quiet and --verbose */
	const char *details;         /* ends --help */
	int min_arguments, max_arguments;
	bool ends_in_command; /* the options after its first argument are not ours */
} CliSyntax;

/* Answers --help itself, and exits. */
bool cli_parse(Cli *cli, const CliSyntax *syntax, int argc, char **argv, GError **error);

/* For a command line that cannot be parsed. */
bool cli_asks_for_json(int argc, char **argv);

/* Prints the error, also as {"error": ...} under --json, and returns EXIT_TROUBLE. */
int cli_fail(const Cli *cli, const GError *error);

/* Rewords an interruption, for a command that loses nothing by it. */
void cli_offer_to_resume(GError **error);

/* Takes the document over. */
void cli_print_json(json_t *document);

/* Whether standard output is a terminal whose user has not asked for plain text. */
bool cli_wants_color(void);

#define COMMAND(name) extern const CliCommand name##_command;
#include "cli/commands.def"
#undef COMMAND
