#include "board/board.h"
#include "cli/board_option.h"
#include "cli/cli.h"
#include "code/name.h"
#include "sys/interrupt.h"
#include "sys/log.h"
#include "sys/text.h"

#include <inttypes.h>
#include <stdio.h>

static void print_json(const char *path, const GArray *symbols)
{
	json_t *functions = json_array();

	for (unsigned i = 0; i < symbols->len; i++) {
		const BoardSymbol *symbol = &g_array_index(symbols, BoardSymbol, i);
		g_autofree char *name = name_demangle(symbol->name);
		/* As text, since JSON's numbers cannot hold every address. */
		g_autofree char *address = g_strdup_printf("0x%" PRIx64, symbol->address);

		json_array_append_new(
			functions, json_pack("{s:o, s:o, s:s, s:I}", "name", json_text(name),
					     "symbol", json_text(symbol->name), "address", address,
					     "size", (json_int_t)MIN(symbol->size, INT64_MAX)));
	}
	cli_print_json(json_pack("{s:o, s:o}", "object", json_text(path), "functions", functions));
}

static void print_table(const GArray *symbols, bool mangled)
{
	printf("%-16s  %8s  %s\n", "address", "size", "function");
	for (unsigned i = 0; i < symbols->len; i++) {
		const BoardSymbol *symbol = &g_array_index(symbols, BoardSymbol, i);
		g_autofree char *name =
			mangled ? g_strdup(symbol->name) : name_demangle(symbol->name);
		g_autofree char *shown = text_clean_line(name, 0);

		printf("%016" PRIx64 "  %8" PRIu64 "  %s\n", symbol->address, symbol->size, shown);
	}
}

static int run_symbols(int argc, char **argv)
{
	g_auto(BoardOption) where = {0};
	gboolean mangled = FALSE;
	const GOptionEntry options[] = {
		BOARD_OPTION_ENTRIES(where),
		{"mangled", 0, 0, G_OPTION_ARG_NONE, &mangled,
		 "Show names as the object spells them", NULL},
		{0},
	};
	const CliSyntax syntax = {
		&symbols_command, options,
		"With --board, ELF is a path on that board, and only the list travels.", 1, 1};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);
	interrupt_catch();

	const char *path = cli.arguments[0];
	const BoardSpec *board = board_option_find(&where, cli.state, &error);
	g_autoptr(GArray) symbols = board ? board_list_symbols(board, path, &error) : NULL;
	if (board)
		board_hang_up(board);
	if (!symbols)
		return cli_fail(&cli, error);
	if (symbols->len == 0)
		log_warning("%s names no function; it may be stripped", path);
	if (cli.json)
		print_json(path, symbols);
	else
		print_table(symbols, mangled);
	return EXIT_OK;
}

const CliCommand symbols_command = {"symbols", "ELF",
				    "List an object's functions, read where it lives", run_symbols};
