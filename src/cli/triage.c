#include "actions/triage.h"
#include "cli/cli.h"
#include "report/phrase.h"
#include "report/render.h"
#include "store/names.h"
#include "sys/array.h"
#include "sys/log.h"

#include <stdio.h>

typedef struct {
	char *job, *benchmark, *function, *metric, *note;
} TriageOptions;

static void triage_options_clear(TriageOptions *options)
{
	g_free(options->job);
	g_free(options->benchmark);
	g_free(options->function);
	g_free(options->metric);
	g_free(options->note);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TriageOptions, triage_options_clear)

static char *letters_of(const char *text)
{
	GString *letters = g_string_new(NULL);

	for (; *text; text++)
		if (g_ascii_isalpha(*text))
			g_string_append_c(letters, g_ascii_tolower(*text));
	g_string_replace(letters, "willnot", "wont", 1);
	return g_string_free(letters, FALSE);
}

/* Takes "ack", "wontfix" and "will-not-fix" too. */
static const char *parse_state(const char *word, GError **error)
{
	g_autofree char *given = letters_of(word);

	for (const char *const *state = triage_names; *state && strlen(given) >= 3; state++) {
		g_autofree char *name = letters_of(*state);

		if (g_str_has_prefix(name, given))
			return *state;
	}

	g_autofree char *all = g_strjoinv(", ", (char **)triage_names);
	error_set(error, "\"%s\" is not a state of a finding; they are %s", word, all);
	return NULL;
}

static TriageChoice choice_of(const Cli *cli, const TriageOptions *options)
{
	return (TriageChoice){cli->arguments[0], options->job, options->benchmark,
			      options->function, options->metric};
}

static bool set_state(const Cli *cli, const TriageOptions *options, GError **error)
{
	const char *state = parse_state(cli->arguments[1], error);
	TriageChoice choice = choice_of(cli, options);

	return state &&
	       triage_set(cli->state, &choice, state, options->note, g_get_user_name(), error);
}

static void print_finding(const ReportFinding *finding)
{
	g_autofree char *effect = phrase_effect(finding);

	printf("%.*s  %-12s  %s: %s\n", REPORT_SHORT_ID, finding->first_bad.id, finding->triage,
	       finding->hunt->job, effect);
	if (finding->triage_note)
		printf("%*s  %s\n", REPORT_SHORT_ID, "", finding->triage_note);
}

static void print_json(const Reports *reports, GPtrArray *chosen)
{
	json_t *entries = json_array();

	for (const Report *report = reports->reports;
	     report < ARRAY_END(reports->reports, reports->count); report++)
		for (size_t i = 0; i < report->finding_count; i++)
			if (g_ptr_array_find(chosen, report->findings[i], NULL))
				json_array_append_new(
					entries,
					report_finding_to_json(report, report->findings[i]));
	cli_print_json(json_pack("{s:o}", "regressions", entries));
}

static bool print_states(const Cli *cli, const TriageOptions *options, GError **error)
{
	TriageChoice choice = choice_of(cli, options);
	g_autoptr(Store) store = store_open(cli->state, STORE_READ, error);
	g_autoptr(Reports) reports = store ? triage_load(store, cli->state, &choice, error) : NULL;

	if (!reports)
		return false;

	g_autoptr(GPtrArray) chosen = triage_choose(reports, &choice);
	if (cli->json)
		print_json(reports, chosen);
	else if (!chosen->len)
		log_info("nothing to triage in %s", cli->state);
	for (unsigned i = 0; i < chosen->len && !cli->json; i++)
		print_finding(chosen->pdata[i]);
	return true;
}

static int run_triage(int argc, char **argv)
{
	g_auto(TriageOptions) options = {0};
	const GOptionEntry entries[] = {
		{"note", 'm', 0, G_OPTION_ARG_FILENAME, &options.note,
		 "Why, or where it is being tracked", "TEXT"},
		{"job", 0, 0, G_OPTION_ARG_FILENAME, &options.job, "Only this job's findings",
		 "NAME"},
		{"benchmark", 0, 0, G_OPTION_ARG_FILENAME, &options.benchmark,
		 "Only this benchmark's", "NAME"},
		{"function", 0, 0, G_OPTION_ARG_FILENAME, &options.function, "Only this function's",
		 "NAME"},
		{"metric", 0, 0, G_OPTION_ARG_FILENAME, &options.metric,
		 "Only this metric's or score's", "NAME"},
		{0},
	};
	const CliSyntax syntax = {
		&triage_command, entries,
		"STATE is open, acknowledged, wont_fix, invalid or fixed. Without it, the states\n"
		"of the commit's findings are shown; without SHA, all that are open.",
		0, 2};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error))
		return cli_fail(&cli, error);
	if (options.note && cli.argument_count < 2) {
		error_set(&error, "--note needs a commit and a state");
		return cli_fail(&cli, error);
	}
	if ((cli.argument_count == 2 && !set_state(&cli, &options, &error)) ||
	    !print_states(&cli, &options, &error))
		return cli_fail(&cli, error);
	return EXIT_OK;
}

const CliCommand triage_command = {"triage", "[SHA [STATE]]", "Show or set the state of a finding",
				   run_triage};
