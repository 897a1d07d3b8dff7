#include "passes/passes.h"
#include "cli/output.h"
#include "report/layout_pass.h"
#include "sys/file.h"
#include "sys/interrupt.h"

#include <stdio.h>

static void print_result(const Cli *cli, const PassResult *result, const char *archive)
{
	if (cli->json) {
		json_t *document = record_to_json(RECORD(PassResult), result);
		g_autofree char *signature = pass_signature(result);

		json_object_set_new(document, "signature", json_text(signature));
		cli_print_json(document);
		return;
	}

	g_autoptr(GString) out = g_string_new(NULL);
	Document document = {&document_text, out, cli_wants_color()};
	g_autofree char *summary = pass_summary(result);

	document.format->paragraph(&document, summary);
	layout_pass(&document, result, archive, &(RenderOptions){0});
	fputs(out->str, stdout);
}

static bool explain(const Cli *cli, PassRequest *request, const char *const *commands,
		    PassResult *result, Arena *arena, GError **error)
{
	if (!commands[PASS_BEFORE] || !commands[PASS_AFTER])
		return error_set(error, "give both compilers, as in --before 'gcc-12 -O2' "
					"--after 'gcc-13 -O2'");
	if (request->reduce_seconds < 0 || (request->reduce_seconds > 0 && !request->archive))
		return error_set(error, "--reduce takes a positive number, and needs --test-case");
	if (request->archive && output_is_standard(request->archive))
		return error_set(error, "a test case cannot be piped; name a file");
	if (request->archive && !output_check(request->archive, error))
		return false;

	g_autofree char *scratch = g_dir_make_tmp("bisect-passes-XXXXXX", error);
	if (!scratch)
		return false;
	request->function = cli->arguments[1];
	request->scratch = scratch;

	bool ok = passes_explain_file(request, cli->arguments[0], commands, result, arena, error);
	file_remove_tree(scratch, NULL);
	return ok;
}

static int run_passes(int argc, char **argv)
{
	g_autofree char *before = NULL, *after = NULL, *archive = NULL, *expected = NULL;
	int seconds = 0;
	const GOptionEntry options[] = {
		{"before", 0, 0, G_OPTION_ARG_FILENAME, &before,
		 "The old compiler, with its options", "COMMAND"},
		{"after", 0, 0, G_OPTION_ARG_FILENAME, &after, "The new compiler, with its options",
		 "COMMAND"},
		{"test-case", 0, 0, G_OPTION_ARG_FILENAME, &archive,
		 "Write a test case, as a .tar.gz", "FILE"},
		{"reduce", 0, 0, G_OPTION_ARG_INT, &seconds, "Spend this long on reducing it",
		 "SECONDS"},
		{"expect", 0, 0, G_OPTION_ARG_FILENAME, &expected,
		 "Only test for the difference that --json calls this", "SIGNATURE"},
		{0},
	};
	const CliSyntax syntax = {&passes_command, options,
				  "Exit status: 0 if a pass is named (with --expect: that one), 3 "
				  "if none is, 2 for\ntrouble. --expect prints nothing.",
				  2, 2};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;
	g_autoptr(Arena) arena = arena_new();
	PassResult result = {0};

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);
	interrupt_catch();

	PassRequest request = {
		.archive = archive, .reduce_seconds = seconds, .pass_only = expected != NULL};
	if (!explain(&cli, &request, (const char *const[]){before, after}, &result, arena, &error))
		return cli_fail(&cli, error);
	if (expected) {
		g_autofree char *signature = pass_signature(&result);

		return g_strcmp0(signature, expected) == 0 ? EXIT_OK : EXIT_UNPROVEN;
	}
	print_result(&cli, &result, archive);
	return result.pass ? EXIT_OK : EXIT_UNPROVEN;
}

const CliCommand passes_command = {"passes", "FILE FUNCTION",
				   "Find the pass at which two compilers' code parts", run_passes};
