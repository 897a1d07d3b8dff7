#include "report/diff.h"
#include "cli/profiles.h"
#include "export/selection.h"
#include "sys/file.h"
#include "sys/log.h"

typedef struct {
	ProfileOptions profiles;
	char **before, **after;
	char *event;
	gboolean all;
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

static bool add_file(GPtrArray *runs, const char *path, const DiffOptions *options, GError **error)
{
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
	g_ptr_array_add(runs, diff_run_of(profile, event));
	return true;
}

static bool add_folder(GPtrArray *runs, const char *folder, const DiffOptions *options,
		       GError **error)
{
	g_auto(GStrv) names = file_list(folder, error);
	unsigned known = runs->len;

	if (!names)
		return false;
	for (char **name = names; *name; name++) {
		g_autofree char *path = g_build_filename(folder, *name, NULL);

		if (**name != '.' && !add_file(runs, path, options, error))
			return false;
	}
	return runs->len > known || error_set(error, "%s holds no profiles", folder);
}

static void add_point(GPtrArray *runs, const Selection *selection, int64_t point, const char *event)
{
	g_autoptr(json_t) stored = store_runs_at(selection->store, point, &selection->filter);
	g_autoptr(Query) counts = store_counts_at(selection->store, point, &selection->filter);
	bool more = query_next(counts);

	/* Both are in the order of the runs' ids. */
	for (size_t i = 0; i < json_array_size(stored) && more; i++) {
		const json_t *row = json_array_get(stored, i);
		int64_t id = json_get_integer(row, "id");
		double weight = json_get_number(row, "weight") / json_get_number(row, "repeat");

		if (query_int(counts, COUNT_RUN) != id)
			continue;
		DiffRun *run =
			diff_run_new(json_get_text(row, "event"), json_get_text(row, "benchmark"),
				     json_get_text(row, "board"));
		for (; more && query_int(counts, COUNT_RUN) == id; more = query_next(counts))
			diff_run_add(run, query_text(counts, COUNT_FUNCTION),
				     query_text(counts, COUNT_OBJECT),
				     query_real(counts, COUNT_SAMPLES),
				     query_real(counts, COUNT_SHARE) * weight);
		if (!event || profile_events_are_alike(event, run->event))
			g_ptr_array_add(runs, run);
		else
			diff_run_free(run);
	}
}

static bool add_commit(GPtrArray *runs, const char *commit, const Cli *cli,
		       const DiffOptions *options, GError **error)
{
	const ProfileOptions *only = &options->profiles;
	g_autoptr(Store) store = store_open(cli->state, STORE_READ, error);
	Selection selection = {
		store, cli->state, {commit, only->job, only->benchmark, only->board}};
	g_autoptr(json_t) points = store ? selection_points(&selection, error) : NULL;
	unsigned known = runs->len;

	if (!points || !selection_check_single(points, "job", "--job", error))
		return false;
	/* With other components at other commits, the newest point that has runs is meant. */
	for (size_t i = json_array_size(points); i-- > 0 && runs->len == known;)
		add_point(runs, &selection, json_get_integer(json_array_get(points, i), "id"),
			  options->event);
	return store_check(store, error) &&
	       (runs->len > known || error_set(error, "commit %s has no such runs", commit));
}

static GPtrArray *load_side(char **sources, const Cli *cli, const DiffOptions *options,
			    GError **error)
{
	g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)diff_run_free);

	for (char **source = sources; *source; source++) {
		bool added;

		if (g_strv_contains((const char *const *)source + 1, *source))
			added = error_set(error, "%s is given twice, but is only one run", *source);
		else if (cli_names_commit(*source))
			added = add_commit(runs, *source, cli, options, error);
		else if (g_file_test(*source, G_FILE_TEST_IS_DIR))
			added = add_folder(runs, *source, options, error);
		else
			added = add_file(runs, *source, options, error);
		if (!added)
			return NULL;
	}
	return g_steal_pointer(&runs);
}

/* Counts of different benchmarks or boards are never compared. A file goes with any. */
static gboolean are_comparable(const void *first, const void *second)
{
	const DiffRun *a = first, *b = second;

	return !a->benchmark || !b->benchmark ||
	       (g_str_equal(a->benchmark, b->benchmark) && g_str_equal(a->board, b->board));
}

static GPtrArray *comparable_with(const DiffRun *model, const GPtrArray *runs)
{
	GPtrArray *chosen = g_ptr_array_new();

	for (unsigned i = 0; i < runs->len; i++)
		if (are_comparable(model, runs->pdata[i]))
			g_ptr_array_add(chosen, runs->pdata[i]);
	return chosen;
}

/* One run of each benchmark and board, or of the files if no run is stored. */
static GPtrArray *find_models(GPtrArray *const sides[2], GError **error)
{
	g_autoptr(GPtrArray) models = g_ptr_array_new();
	DiffRun *file = NULL;

	for (unsigned side = 0; side < 2; side++) {
		for (unsigned i = 0; i < sides[side]->len; i++) {
			DiffRun *run = sides[side]->pdata[i];

			if (!run->benchmark)
				file = run;
			else if (!g_ptr_array_find_with_equal_func(models, run, are_comparable,
								   NULL))
				g_ptr_array_add(models, run);
		}
	}
	if (file && models->len > 1) {
		error_set(error,
			  "choose with --benchmark and --board which runs to compare with a file");
		return NULL;
	}
	if (models->len == 0)
		g_ptr_array_add(models, file);
	return g_steal_pointer(&models);
}

static bool compare_sides(GPtrArray *diffs, GPtrArray *const sides[2], const DiffOptions *options,
			  GError **error)
{
	Thresholds thresholds = {options->hot / 100, options->threshold / 100,
				 options->total_threshold / 100};
	g_autoptr(GPtrArray) models = find_models(sides, error);

	if (!models)
		return false;
	for (unsigned i = 0; i < models->len; i++) {
		g_autoptr(GPtrArray) before = comparable_with(models->pdata[i], sides[0]);
		g_autoptr(GPtrArray) after = comparable_with(models->pdata[i], sides[1]);

		if (before->len == 0 || after->len == 0)
			continue;
		Diff *diff = diff_new(before, after, thresholds, error);
		if (!diff)
			return false;
		g_ptr_array_add(diffs, diff);
	}
	return diffs->len > 0 ||
	       error_set(error, "the two sides have no benchmark that ran on the same board");
}

static int print(const Cli *cli, const GPtrArray *diffs, bool all)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(json_t) comparisons = json_array();
	Document document = {&document_text, text, cli_wants_color()};
	bool regressed = false, single = false;

	for (unsigned i = 0; i < diffs->len; i++) {
		const Diff *diff = diffs->pdata[i];

		regressed |= diff_regressed(diff);
		single |= diff->runs_before + diff->runs_after == 2;
		diff_write(&document, diff, all);
		json_array_append_new(comparisons, diff_to_json(diff, all));
	}
	if (single)
		log_warning(
			"one run a side proves little; for a verdict, give five or more of each, "
			"in two folders or with --before and --after");

	g_autoptr(json_t) result =
		json_pack("{s:b, s:O}", "regressed", regressed, "comparisons", comparisons);
	if (cli->json)
		cli_print_json(result);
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
	g_autoptr(GPtrArray) before = load_side(options->before, cli, options, &error);
	g_autoptr(GPtrArray) after =
		before ? load_side(options->after, cli, options, &error) : NULL;
	g_autoptr(GPtrArray) diffs = g_ptr_array_new_with_free_func((GDestroyNotify)diff_free);

	if (!after || !compare_sides(diffs, (GPtrArray *[]){before, after}, options, &error))
		return cli_fail(cli, error);
	return print(cli, diffs, options->all);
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
		 "A run of the old side; may be repeated", "FILE"},
		{"after", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.after,
		 "A run of the new side; may be repeated", "FILE"},
		{"all", 0, 0, G_OPTION_ARG_NONE, &options.all,
		 "Also list functions that are not hot", NULL},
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
		"Each side is a profile, a folder with one profile for each run, or the id of a\n"
		"commit with stored runs. All runs must do the same work on the same machine.\n"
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
