#include "render/diff.h"
#include "cli/commit_name.h"
#include "cli/profiles.h"
#include "export/selection.h"
#include "report/diff_runs.h"
#include "sys/file.h"
#include "sys/log.h"

typedef struct {
	ProfileOptions profiles;
	char **before, **after;
	char *event;
	gboolean all, whole_names;
	double threshold, total_threshold, hot; /* percentages */
} DiffOptions;

static void diff_options_clear(DiffOptions *options)
{
	profile_options_clear(&options->profiles);
	g_strfreev(options->before);
	g_strfreev(options->after);
	g_free(options->event);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DiffOptions, diff_options_clear)

typedef struct {
	GPtrArray *runs;
	GHashTable *sources; /* the files and commits that they came from */
} Side;

/* A run that counted twice would pass for evidence. `identity` is taken over. */
static bool add_source(Side *side, char *identity, const char *name, GError **error)
{
	return g_hash_table_add(side->sources, identity) ||
	       error_set(error, "%s is given twice, but a run counts only once", name);
}

static bool add_file(Side *side, const char *path, const DiffOptions *options, GError **error)
{
	if (!add_source(side, g_canonicalize_filename(path, NULL), path, error))
		return false;

	g_autoptr(Profile) profile = cli_read_profile(path, &options->profiles, error);
	if (!profile)
		return false;
	if (profile->truncated)
		return error_set(error,
				 "%s: a truncated run would look faster than it was; leave it "
				 "out, or read it with bisect top",
				 path);
	const ProfileEvent *event = profile_choose_event(profile, options->event, error);
	if (!event)
		return error_prefix(error, "%s", path);
	g_ptr_array_add(side->runs, diff_run_of(profile, event));
	return true;
}

static bool add_folder(Side *side, const char *folder, const DiffOptions *options, GError **error)
{
	g_auto(GStrv) names = file_list(folder, error);
	unsigned known = side->runs->len;

	if (!names)
		return false;
	for (char **name = names; *name; name++) {
		g_autofree char *path = g_build_filename(folder, *name, NULL);

		if (**name != '.' && !add_file(side, path, options, error))
			return false;
	}
	return side->runs->len > known || error_set(error, "%s holds no profiles", folder);
}

/* Opens the store when the first commit is named. */
static bool add_commit(Side *side, const char *commit, const Cli *cli, Store **store,
		       const DiffOptions *options, GError **error)
{
	const ProfileOptions *only = &options->profiles;

	if (!*store)
		*store = store_open(cli->state, STORE_READ, error);

	Selection selection = {
		*store, cli->state, {commit, only->job, only->benchmark, only->board}};
	g_autoptr(Arena) arena = arena_new();
	size_t count;
	const MeasuredPoint *points =
		*store ? selection_points(&selection, arena, true, &count, error) : NULL;
	unsigned known = side->runs->len;

	if (!points || !add_source(side, g_strdup(points->sha), commit, error))
		return false;
	/* With other components at other commits, the newest point that has runs is meant. */
	for (size_t i = count; i-- > 0 && side->runs->len == known;)
		diff_runs_add_point(side->runs, *store, points[i].id, &selection.filter,
				    options->event);
	return store_check(*store, error) &&
	       (side->runs->len > known || error_set(error, "commit %s has no such runs", commit));
}

static GPtrArray *load_side(char **sources, const Cli *cli, Store **store,
			    const DiffOptions *options, GError **error)
{
	g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)diff_run_free);
	g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Side side = {runs, known};

	for (char **source = sources; *source; source++) {
		g_autofree char *commit = NULL;
		bool added;

		if (!cli_find_commit(cli, *source, options->profiles.job, &commit, error))
			return NULL;
		if (commit)
			added = add_commit(&side, commit, cli, store, options, error);
		else if (g_file_test(*source, G_FILE_TEST_IS_DIR))
			added = add_folder(&side, *source, options, error);
		else
			added = add_file(&side, *source, options, error);
		if (!added)
			return NULL;
	}
	return g_steal_pointer(&runs);
}

static gboolean is_file(const void *run, const void *unused G_GNUC_UNUSED)
{
	return !((const DiffRun *)run)->id;
}

static bool compare_sides(GPtrArray *diffs, GPtrArray *const sides[2], Store *store,
			  const DiffOptions *options, GError **error)
{
	Thresholds thresholds = {options->hot / 100, options->threshold / 100,
				 options->total_threshold / 100};
	/* With more than one source a side, pairs would leave out runs that were asked for. */
	g_autoptr(GPtrArray) sets =
		diff_runs_match(sides, !options->before[1] && !options->after[1]);

	if (sets->len > 1 && (g_ptr_array_find_with_equal_func(sides[0], NULL, is_file, NULL) ||
			      g_ptr_array_find_with_equal_func(sides[1], NULL, is_file, NULL)))
		return error_set(
			error,
			"choose with --benchmark and --board which runs to compare with a file");
	for (unsigned i = 0; i < sets->len; i++) {
		Diff *diff = diff_runs_compare(store, sets->pdata[i], thresholds, error);

		if (!diff)
			return false;
		g_ptr_array_add(diffs, diff);
	}
	if (store && !store_check(store, error))
		return false;
	return diffs->len > 0 || error_set(error, "the two sides have no benchmark that ran on the "
						  "same board and counted the same event");
}

static int print(const Cli *cli, const GPtrArray *diffs, const DiffOptions *options)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(json_t) comparisons = json_array();
	Document document = {&document_text, text, cli_wants_color(), options->whole_names};
	bool regressed = false, single = false;

	for (unsigned i = 0; i < diffs->len; i++) {
		const Diff *diff = diffs->pdata[i];

		regressed |= diff_regressed(diff);
		single |= diff->runs_before + diff->runs_after == 2;
		diff_write(&document, diff, options->all);
		json_array_append_new(comparisons, diff_to_json(diff, options->all));
	}
	if (single)
		log_warning(
			"one run a side proves little; for a verdict, give five or more of each, "
			"in two folders or with --before and --after");

	if (cli->json)
		cli_print_json(json_pack("{s:b, s:O}", "regressed", regressed, "comparisons",
					 comparisons));
	else
		fputs(text->str, stdout);
	return regressed ? EXIT_REGRESSION : EXIT_OK;
}

static bool settle_options(DiffOptions *options, const Cli *cli, GError **error)
{
	if (!(options->hot >= 0 && options->threshold >= 0 && options->total_threshold >= 0))
		return error_set(error, "--hot and the thresholds are percentages from 0 up");
	if (cli->argument_count == 0 && options->before && options->after)
		return true;
	if (cli->argument_count != 2 || options->before || options->after)
		return error_set(error, "give two files, folders or commits, or else --before and "
					"--after once for each run");
	options->before = g_strdupv((char *[]){cli->arguments[0], NULL});
	options->after = g_strdupv((char *[]){cli->arguments[1], NULL});
	return true;
}

static int compare(const Cli *cli, const DiffOptions *options)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(Store) store = NULL;
	g_autoptr(GPtrArray) before = load_side(options->before, cli, &store, options, &error);
	g_autoptr(GPtrArray) after =
		before ? load_side(options->after, cli, &store, options, &error) : NULL;
	g_autoptr(GPtrArray) diffs = g_ptr_array_new_with_free_func((GDestroyNotify)diff_free);

	if (!after || !compare_sides(diffs, (GPtrArray *[]){before, after}, store, options, &error))
		return cli_fail(cli, error);
	return print(cli, diffs, options);
}

static int run_diff(int argc, char **argv)
{
	Thresholds usual = THRESHOLDS_DEFAULT;
	g_auto(DiffOptions) options = {.profiles.self_only = true,
				       .threshold = 100 * usual.function_threshold,
				       .total_threshold = 100 * usual.benchmark_threshold,
				       .hot = 100 * usual.hot_share};
	const GOptionEntry entries[] = {
		{"before", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.before,
		 "A run of the old side; may be repeated", "FILE|REV"},
		{"after", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.after,
		 "A run of the new side; may be repeated", "FILE|REV"},
		{"all", 0, 0, G_OPTION_ARG_NONE, &options.all,
		 "Also list functions that are not hot", NULL},
		{"whole-names", 0, 0, G_OPTION_ARG_NONE, &options.whole_names,
		 "Do not shorten long names", NULL},
		{"hot", 0, 0, G_OPTION_ARG_DOUBLE, &options.hot,
		 "A function is hot from this share (default: 2)", "PERCENT"},
		{"threshold", 0, 0, G_OPTION_ARG_DOUBLE, &options.threshold,
		 "A hot function regresses above this (default: 10)", "PERCENT"},
		{"total-threshold", 0, 0, G_OPTION_ARG_DOUBLE, &options.total_threshold,
		 "The whole regresses from this (default: 2)", "PERCENT"},
		cli_text_option("event", &options.event,
				"This event (default: the one that measures time)", "NAME"),
		SYMBOL_OPTIONS(options.profiles),
		STORED_RUN_OPTIONS(options.profiles),
		{0},
	};
	const CliSyntax syntax = {
		&diff_command, entries,
		"Each side is a profile, a folder with one profile for each run, or a commit with\n"
		"stored runs, by its id, tag or branch. Two commits that a hunt ran in pairs are\n"
		"compared on those pairs. Other runs must do the same work on a machine that did\n"
		"not change. `bisect compare` makes the runs.\n"
		"Exits 1 if repeated runs show a regression.",
		0, CLI_ANY_NUMBER};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error) ||
	    !settle_options(&options, &cli, &error))
		return cli_fail(&cli, error);
	return compare(&cli, &options);
}

const CliCommand diff_command = {"diff", "BEFORE AFTER", "Compare profiles or measured commits",
				 run_diff};
