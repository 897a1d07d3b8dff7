#include "render/top.h"
#include "cli/commit_name.h"
#include "cli/profiles.h"
#include "export/selection.h"
#include "sys/log.h"

enum { DEFAULT_LIMIT = 25, NO_LIMIT_GIVEN = G_MININT };

static Profile *load(const Cli *cli, const ProfileOptions *options, GError **error)
{
	const char *source = cli->arguments[0];
	g_autofree char *commit = NULL;

	if (!cli_find_commit(cli, source, options->job, &commit, error))
		return NULL;
	if (!commit)
		return cli_read_profile(source, options, error);

	g_autoptr(Store) store = store_open(cli->state, STORE_READ, error);
	Selection selection = {
		store, cli->state, {commit, options->job, options->benchmark, options->board}};
	g_autoptr(Profile) profile = store ? selection_profile(&selection, error) : NULL;

	if (!profile || !cli_complete_profile(profile, source, options, error))
		return NULL;
	return g_steal_pointer(&profile);
}

static GPtrArray *summarize(const Profile *profile, const char *event_name, const TopView *view,
			    GError **error)
{
	const ProfileEvent *only =
		event_name ? profile_choose_event(profile, event_name, error) : NULL;
	g_autoptr(GPtrArray) summaries =
		g_ptr_array_new_with_free_func((GDestroyNotify)summary_free);

	if (event_name && !only)
		return NULL;
	for (unsigned i = 0; i < profile->events->len; i++) {
		const ProfileEvent *event = profile->events->pdata[i];

		if (event->samples->len == 0 || (only && event != only))
			continue;
		g_autoptr(Summary) summary = summary_new(profile, event, SUMMARY_BY_SYMBOL);
		if (view->function && !top_finds_function(summary, view))
			continue;
		if (!event->has_chains &&
		    (view->function || (view->inclusive && !event->inclusive)))
			log_warning("%s has no call chains; record with -g, or callgrind's "
				    "--separate-callers=N",
				    event->name);
		g_ptr_array_add(summaries, g_steal_pointer(&summary));
	}
	if (view->function && summaries->len == 0) {
		error_set(error,
			  "the profile has no function \"%s\"; --inclusive --limit 0 lists "
			  "them all",
			  view->function);
		return NULL;
	}
	return g_steal_pointer(&summaries);
}

static void print_json(const Profile *profile, const GPtrArray *summaries, const TopView *view)
{
	json_t *events = json_array(), *warnings = json_array();

	for (unsigned i = 0; i < summaries->len; i++)
		json_array_append_new(events, top_to_json(summaries->pdata[i], view));
	for (unsigned i = 0; i < profile->warnings->len; i++)
		json_array_append_new(warnings, json_text(profile->warnings->pdata[i]));

	cli_print_json(json_pack("{s:o, s:I, s:b, s:o}", "events", events, "lost",
				 (json_int_t)MIN(profile->lost, INT64_MAX), "truncated",
				 profile->truncated, "warnings", warnings));
}

static void print_text(const GPtrArray *summaries, const TopView *view)
{
	g_autoptr(GString) text = g_string_new(NULL);
	Document document = {&document_text, text, cli_wants_color(), view->whole_names};

	for (unsigned i = 0; i < summaries->len; i++)
		top_write(&document, summaries->pdata[i], view);
	fputs(text->str, stdout);
}

static bool show(const Cli *cli, const ProfileOptions *options, const char *event,
		 const TopView *view, GError **error)
{
	g_autoptr(Profile) profile = load(cli, options, error);
	g_autoptr(GPtrArray) summaries = profile ? summarize(profile, event, view, error) : NULL;

	if (summaries && cli->json)
		print_json(profile, summaries, view);
	else if (summaries)
		print_text(summaries, view);
	return summaries != NULL;
}

static int run_top(int argc, char **argv)
{
	g_auto(ProfileOptions) options = {0};
	g_autofree char *event = NULL, *function = NULL;
	gboolean inclusive = FALSE, whole_names = FALSE;
	int limit = NO_LIMIT_GIVEN;
	const GOptionEntry entries[] = {
		{"inclusive", 'i', 0, G_OPTION_ARG_NONE, &inclusive,
		 "Add the cost of each function with its callees, and rank by it", NULL},
		cli_text_option("callers", &function, "Split a function's cost among its callers",
				"FUNCTION"),
		{"limit", 'n', 0, G_OPTION_ARG_INT, &limit,
		 "Show this many functions; 0: all (default: 25, and all in JSON)", "N"},
		{"whole-names", 0, 0, G_OPTION_ARG_NONE, &whole_names, "Do not shorten long names",
		 NULL},
		cli_text_option("event", &event, "Only this event", "NAME"),
		SYMBOL_OPTIONS(options),
		STORED_RUN_OPTIONS(options),
		{0},
	};
	const CliSyntax syntax = {
		&top_command, entries,
		"FILE is a recording, a perf.data, the text of perf report or perf script, folded\n"
		"stacks, or a file of callgrind or cachegrind, compressed or not; - is standard\n"
		"input. A commit's id, tag or branch gives the sum of its stored runs.",
		1, 1};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);
	options.self_only = !inclusive && !function;
	if (limit == NO_LIMIT_GIVEN)
		limit = cli.json ? 0 : DEFAULT_LIMIT;
	if (limit < 0)
		error_set(&error, "--limit cannot be negative");
	else
		show(&cli, &options, event,
		     &(TopView){inclusive, (unsigned)limit, function, whole_names}, &error);
	return error ? cli_fail(&cli, error) : EXIT_OK;
}

const CliCommand top_command = {"top", "FILE|REV", "Show where a profile's time went", run_top};
