/* Reads a command line with getopt_long(), by the tables from which GLib lays out --help. */
#pragma once

#include "cli/cli.h"

/* Sets the values of the command's options and of `common`. Answers --help itself, and exits. */
bool options_parse(const CliSyntax *syntax, const GOptionEntry *common, int argc, char **argv,
		   char ***arguments, GError **error);
