#include "cli/profiles.h"
#include "cli/revisions.h"
#include "hunt/lines.h"
#include "hunt/run_summary.h"
#include "state/paths.h"
#include "store/measured.h"
#include "store/run.h"
#include "sys/file.h"
#include "sys/log.h"

/* The default name of the job, benchmark and board, which keeps imports apart from real runs. */
#define IMPORTED "imported"

typedef struct {
	ProfileOptions profiles; /* its `job` is a file */
	char **commits;
	char *repo;
} ImportOptions;

static void import_options_clear(ImportOptions *options)
{
	profile_options_clear(&options->profiles);
	g_strfreev(options->commits);
	g_free(options->repo);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ImportOptions, import_options_clear)

typedef struct {
	const char *job, *benchmark, *board;
	Line point;
	const RunSummary *runs; /* one for each argument */
} Import;

/* A benchmark that the job lacks is most likely misspelt. */
static const char *choose_benchmark(const Job *job, const char *name, GError **error)
{
	if (job->benchmark_count == 0)
		return name ? name : IMPORTED;
	if (!name && job->benchmark_count == 1)
		return job->benchmarks[0].name;
	if (name && job_find_benchmark(job, name))
		return name;

	g_autoptr(GString) names = g_string_new(NULL);
	for (size_t i = 0; i < job->benchmark_count; i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "", job->benchmarks[i].name);
	error_set(error, "choose with --benchmark from %s", names->str);
	return NULL;
}

static RunSummary *summarize_files(const Cli *cli, const ProfileOptions *options, Arena *arena,
				   GError **error)
{
	RunSummary *runs = arena_array(arena, RunSummary, g_strv_length(cli->arguments));

	for (char **path = cli->arguments; *path; path++) {
		g_autoptr(Profile) profile = cli_read_profile(*path, options, error);

		if (profile && profile->truncated) {
			error_set(error, "%s: a truncated run would look faster than it was",
				  *path);
			return NULL;
		}
		if (!profile ||
		    !run_summarize(profile, cli->state, arena, &runs[path - cli->arguments], error))
			return NULL;
	}
	return runs;
}

static char *recording_checksum(const Cli *cli, const char *recording)
{
	g_autofree char *path = state_resolve(cli->state, recording);
	return file_checksum(path, NULL);
}

/* One run stored twice would pass for evidence. Gives the number of runs that are new. */
static int add_new_runs(const Cli *cli, Store *store, const Import *import, const RunOrigin *origin)
{
	MeasuredFilter filter = {.benchmark = import->benchmark, .board = import->board};
	g_autoptr(Arena) arena = arena_new();
	size_t count;
	const MeasuredRun *stored = store_runs_at(store, arena, origin->point, &filter, &count);
	g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	int added = 0;

	for (size_t i = 0; i < count; i++) {
		char *checksum = recording_checksum(cli, stored[i].recording);
		if (checksum)
			g_hash_table_add(known, checksum);
	}
	for (size_t i = 0; cli->arguments[i]; i++) {
		const RunSummary *run = &import->runs[i];
		g_autofree char *path = state_resolve(cli->state, run->recording);
		char *checksum = recording_checksum(cli, run->recording);

		if (!checksum || g_hash_table_add(known, checksum)) {
			added += store_run_add(store, origin, run) != 0;
			continue;
		}
		log_warning("%s is stored there already", cli->arguments[i]);
		file_remove_tree(path, NULL);
	}
	return added;
}

static void print_result(const Cli *cli, const Import *import, const char *commit, int added)
{
	if (cli->json)
		cli_print_json(json_pack("{s:i, s:o, s:o, s:o, s:o}", "imported", added, "commit",
					 json_text(commit), "job", json_text(import->job),
					 "benchmark", json_text(import->benchmark), "board",
					 json_text(import->board)));
	else
		log_info("stored %d run%s of %s at %.12s (job %s, board %s)", added,
			 added == 1 ? "" : "s", import->benchmark, commit, import->job,
			 import->board);
}

static bool store_import(const Cli *cli, const Import *import, GError **error)
{
	g_autoptr(Store) store = store_open(cli->state, STORE_WRITE, error);

	if (!store)
		return false;
	store_begin(store);
	int64_t job = store_job(store, import->job);
	store_line_points(store, job, import->point);
	RunOrigin origin = {.point = import->point.points->id, .repeat = 1};
	origin.benchmark = store_benchmark(store, job, import->benchmark);
	origin.board = store_board(store, import->board);

	int added = add_new_runs(cli, store, import, &origin);
	g_autofree char *commit = store_point_sha(store, origin.point);
	if (!store_commit(store, error))
		return false;
	print_result(cli, import, commit, added);
	return true;
}

static bool import_into(const Job *job, const Cli *cli, const ImportOptions *options,
			GError **error)
{
	const ProfileOptions *names = &options->profiles;
	const char *benchmark = choose_benchmark(job, names->benchmark, error);
	g_autoptr(Arena) arena = arena_new();
	const char **wanted =
		benchmark ? cli_match_revisions(job, options->commits, "--commit", arena, error)
			  : NULL;
	g_autoptr(Repos) repos = wanted ? repos_open(job, cli->state, arena, error) : NULL;
	Import import = {job->name, benchmark, names->board ? names->board : IMPORTED};

	if (!repos || !repos_fetch(repos, error))
		return false;

	const json_t *commits = repos_resolve(repos, wanted, error);
	if (!commits || !line_of_ends(repos, commits, commits, &import.point, error))
		return false;
	line_place_alone(repos, import.point.points);
	import.runs = summarize_files(cli, names, arena, error);
	return import.runs && store_import(cli, &import, error);
}

static bool import(const Cli *cli, const ImportOptions *options, GError **error)
{
	if (!options->commits)
		return error_set(error, "say with --commit which commit the profiles are of");
	if (options->profiles.job && options->repo)
		return error_set(error, "give --job or --repo, not both");
	if (options->profiles.job) {
		g_autoptr(Job) job = job_load(options->profiles.job, cli->state, error);
		return job && import_into(job, cli, options, error);
	}
	char imported[] = IMPORTED;
	g_autofree char *repo = g_canonicalize_filename(options->repo ? options->repo : ".", NULL);
	g_autofree char *name = g_path_get_basename(repo);
	JobComponent component = {.name = name, .repo = repo};
	Job job = {.name = imported, .components = &component, .component_count = 1};

	job.time_limits.fetch = 3600;
	return import_into(&job, cli, options, error);
}

static int run_import(int argc, char **argv)
{
	g_auto(ImportOptions) options = {0};
	const GOptionEntry entries[] = {
		{"commit", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.commits,
		 "The commit that was profiled; NAME=REV for each of several components", "REV"},
		cli_text_option("job", &options.profiles.job, "Store them with this job's runs",
				"FILE"),
		cli_text_option("repo", &options.repo,
				"Without a job: the repository (default: this folder)", "DIR"),
		cli_text_option("benchmark", &options.profiles.benchmark, "What was run", "NAME"),
		cli_text_option("board", &options.profiles.board,
				"Where it ran (default: " IMPORTED ")", "NAME"),
		SYMBOL_OPTIONS(options.profiles),
		{0},
	};
	const CliSyntax syntax = {&import_command, entries,
				  "Each FILE is one run, in any format that \"bisect top\" reads.",
				  1, CLI_ANY_NUMBER};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error) || !import(&cli, &options, &error))
		return cli_fail(&cli, error);
	return EXIT_OK;
}

const CliCommand import_command = {"import", "FILE... --commit REV",
				   "Store profiles against a commit", run_import};
