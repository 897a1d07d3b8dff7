#include "cli/hunting.h"
#include "cli/revisions.h"
#include "repo/series.h"
#include "sys/file.h"

#include <unistd.h>

typedef struct {
	char **patches, **revisions;

	/* What the first job of a matrix read serves for all. */
	GArray *changes; /* of TryChange */
	Arena *arena;
} TryOptions;

static void try_options_clear(TryOptions *options)
{
	g_strfreev(options->patches);
	g_strfreev(options->revisions);
	for (unsigned i = 0; i < options->changes->len; i++)
		g_bytes_unref(g_array_index(options->changes, TryChange, i).patch);
	g_array_unref(options->changes);
	arena_free(options->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TryOptions, try_options_clear)

static bool add_patch(const TryOptions *options, TryChange change, const char *path, GError **error)
{
	bool is_piped = g_str_equal(path, "-");

	if (is_piped && isatty(STDIN_FILENO))
		return error_set(error, "--patch - reads standard input, as in: git diff HEAD | "
					"bisect try JOB --patch -");
	change.name =
		is_piped ? "standard input" : arena_keep(options->arena, g_path_get_basename(path));
	change.patch = series_read_patch(path, error);
	if (change.patch)
		g_array_append_val(options->changes, change);
	return change.patch != NULL;
}

/* As `git format-patch -o` leaves it, in the order of the names. */
static bool add_folder(const TryOptions *options, TryChange change, const char *folder,
		       GError **error)
{
	g_auto(GStrv) names = file_list(folder, error);
	unsigned known = options->changes->len;

	for (char **name = names; names && *name; name++) {
		g_autofree char *path = g_build_filename(folder, *name, NULL);

		if ((g_str_has_suffix(*name, ".patch") || g_str_has_suffix(*name, ".diff")) &&
		    !g_str_has_suffix(*name, "0000-cover-letter.patch") &&
		    !add_patch(options, change, path, error))
			return false;
	}
	return names && (options->changes->len > known ||
			 error_set(error, "%s holds no files that end in .patch or .diff", folder));
}

static bool add_changes(const TryOptions *options, const Job *job, char **values, bool are_patches,
			GError **error)
{
	for (; values && *values; values++) {
		const char *value = *values;
		const JobComponent *component =
			cli_take_component(job, &value, are_patches ? "--patch" : "--rev",
					   are_patches ? "FILE" : "REV", error);

		if (!component)
			return false;

		TryChange change = {component->name, are_patches ? NULL : value};
		if (!are_patches)
			g_array_append_val(options->changes, change);
		else if (g_file_test(value, G_FILE_TEST_IS_DIR)
				 ? !add_folder(options, change, value, error)
				 : !add_patch(options, change, value, error))
			return false;
	}
	return true;
}

static bool set_work(const Range *range, HuntRequest *request, Arena *arena, GError **error)
{
	const TryOptions *options = range->data;

	request->kind = "try";
	request->good = cli_match_revisions(request->job, range->good, "--onto", arena, error);
	if (!request->good)
		return false;
	if (!options->changes->len &&
	    (!add_changes(options, request->job, options->revisions, false, error) ||
	     !add_changes(options, request->job, options->patches, true, error)))
		return false;
	request->changes = (const TryChange *)(void *)options->changes->data;
	request->change_count = options->changes->len;
	return true;
}

static int run_try(int argc, char **argv)
{
	g_auto(TryOptions) options = {.changes = g_array_new(FALSE, FALSE, sizeof(TryChange)),
				      .arena = arena_new()};
	g_auto(Hunting) hunting = {{set_work, &options},
				   "This has been tried on that base before",
				   HUNT_DEFAULT_PATIENCE,
				   .strict = TRUE};
	const GOptionEntry entries[] = {
		{"patch", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.patches,
		 "A diff, a mailed series or a folder of one; - is standard input", "FILE"},
		{"rev", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.revisions,
		 "A branch or commit, to be merged", "REV"},
		{"onto", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &hunting.range.good,
		 "The base (default: the tip of the branch)", "REV"},
		SCOPE_OPTION_ENTRIES(hunting.range),
		HUNTING_OPTION_ENTRIES(hunting),
		{0},
	};
	const CliSyntax syntax = {
		&try_command, entries,
		"Both --rev and --patch may be repeated; branches go on first. With several\n"
		"components, write NAME=REV and NAME=FILE. A regression is traced to its commit.\n"
		"Your repository is only read, and nothing enters history, triage or mail.\n\n"
		"Exit status: 0 if clear, 1 if a regression is real, 2 for trouble such as a\n"
		"conflict, 3 if some benchmark could not be judged.",
		1, 1};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);
	if (!options.patches && !options.revisions) {
		error_set(&error, "say what to try, with --patch FILE or --rev REV");
		return cli_fail(&cli, error);
	}
	return hunting_run(&cli, &hunting);
}

const CliCommand try_command = {"try", "JOB --patch FILE | --rev REV",
				"Measure a patch or a branch before it lands", run_try};
