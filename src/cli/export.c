#include "cli/commit_name.h"
#include "cli/output.h"
#include "cli/profiles.h"
#include "export/lnt.h"
#include "export/runs.h"
#include "export/summary.h"
#include "profile/write.h"
#include "report/choose.h"

#include <unistd.h>

typedef struct {
	ProfileOptions profile;
	char *output, *function, *event, *submit, *order;
	gboolean all;
} ExportOptions;

static void export_options_clear(ExportOptions *options)
{
	profile_options_clear(&options->profile);
	g_free(options->output);
	g_free(options->function);
	g_free(options->event);
	g_free(options->submit);
	g_free(options->order);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ExportOptions, export_options_clear)

typedef struct {
	const struct Format *format;
	const ExportOptions *options;
	const char *file; /* a profile to convert, or NULL for the selection */
	Selection selection;
	FILE *out;
} Export;

static Profile *load_profile(const Export *export, GError **error)
{
	const ProfileOptions *options = &export->options->profile;
	const char *commit = export->selection.filter.commit;

	if (export->file)
		return cli_read_profile(export->file, options, error);
	if (!commit) {
		error_set(error, "name a profile's file or a measured commit");
		return NULL;
	}

	g_autoptr(Profile) profile = selection_profile(&export->selection, error);
	if (!profile || !cli_complete_profile(profile, commit, options, error))
		return NULL;
	return g_steal_pointer(&profile);
}

/* These two take what they write. Errors show when the stream is closed. */
static bool put_bytes(const Export *export, GBytes *bytes)
{
	fwrite(g_bytes_get_data(bytes, NULL), 1, g_bytes_get_size(bytes), export->out);
	g_bytes_unref(bytes);
	return true;
}

static bool put_text(const Export *export, char *text)
{
	return put_bytes(export, g_bytes_new_take(text, strlen(text)));
}

static bool write_csv(const Export *export, GError **error)
{
	if (!export->file)
		return export_counts_csv(&export->selection, export->out, error);

	g_autoptr(Profile) profile = load_profile(export, error);
	const ProfileEvent *event =
		profile ? profile_choose_event(profile, export->options->event, error) : NULL;
	return event && put_text(export, export_profile_csv(profile, event));
}

static bool write_values(const Export *export, GError **error)
{
	return export_values_csv(&export->selection, export->out, error);
}

static bool write_folded(const Export *export, GError **error)
{
	g_autoptr(Profile) profile = load_profile(export, error);
	const ProfileEvent *event =
		profile ? profile_choose_event(profile, export->options->event, error) : NULL;

	return event && put_bytes(export, profile_to_folded(profile, event));
}

static bool write_pprof(const Export *export, GError **error)
{
	if (isatty(fileno(export->out)))
		return error_set(error, "pprof's format is binary; give -o FILE");

	g_autoptr(Profile) profile = load_profile(export, error);
	return profile && put_bytes(export, profile_to_pprof(profile));
}

static bool write_findings(const Export *export, GError **error)
{
	const Selection *selection = &export->selection;
	const ReportQuery query = {.commit = selection->filter.commit,
				   .job = selection->filter.job};
	g_autoptr(Reports) reports =
		query.commit ? reports_choose(selection->store, selection->state, &query, error)
			     : reports_load(selection->store, selection->state, &query, error);

	return reports && put_text(export, export_findings_csv(reports));
}

static bool submit_reports(const Export *export, const json_t *reports, GError **error)
{
	for (size_t i = 0; i < json_array_size(reports); i++) {
		g_autofree char *page =
			lnt_submit(export->options->submit, json_array_get(reports, i), error);

		if (!page)
			return false;
		fprintf(export->out, "%s\n", page);
	}
	return true;
}

static bool print_report(const Export *export, const json_t *reports, GError **error)
{
	if (json_array_size(reports) > 1)
		return error_set(error, "an LNT report is of one board, and this commit ran on "
					"several; choose with --board, or --submit them all");
	if (json_array_size(reports)) {
		json_dumpf(json_array_get(reports, 0), export->out,
			   JSON_INDENT(2) | JSON_REAL_PRECISION(10));
		fputc('\n', export->out);
	}
	return true;
}

static bool write_lnt(const Export *export, GError **error)
{
	const ExportOptions *options = export->options;

	if (options->all && (!options->submit || options->order))
		return error_set(error, "--all needs --submit, and does not go with --order");

	g_autoptr(Arena) arena = arena_new();
	size_t written = 0, count;
	const MeasuredPoint *points =
		selection_points(&export->selection, arena, !options->all, &count, error);
	if (!points)
		return false;
	for (size_t i = 0; i < count && (options->all || !written); i++) {
		const MeasuredPoint *point = &points[options->all ? i : count - 1 - i];
		g_autoptr(json_t) reports =
			lnt_reports(&export->selection, point, options->order, error);

		if (!reports ||
		    !(options->submit ? submit_reports : print_report)(export, reports, error))
			return false;
		written += json_array_size(reports);
	}
	return written || error_set(error, "no stored build or timed run matches");
}

typedef struct Format {
	const char *name;
	bool (*write)(const Export *export, GError **error);
	const char *stored_options; /* that it takes for the state folder */
	const char *file_options;   /* the same for a profile's file; NULL if it reads none */
} Format;

static const Format formats[] = {
	{"csv", write_csv, "job benchmark board function", "event symbol-root kallsyms"},
	{"values", write_values, "job benchmark board"},
	{"findings", write_findings, "job"},
	{"folded", write_folded, "job benchmark board event symbol-root",
	 "event symbol-root kallsyms"},
	{"pprof", write_pprof, "job benchmark board symbol-root", "symbol-root kallsyms"},
	{"lnt", write_lnt, "job benchmark board submit order all"},
};

static const Format *find_format(const char *name, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (g_ascii_strcasecmp(formats[i].name, name) == 0)
			return &formats[i];
	error_set(error,
		  "\"%s\" is not a format; they are csv, values, findings, folded, pprof and lnt",
		  name);
	return NULL;
}

/* An option that did nothing would pass off the wrong data as what was asked for. */
static bool check_options(const GOptionEntry *entry, const Format *format, bool from_file,
			  GError **error)
{
	g_auto(GStrv) allowed =
		g_strsplit(from_file ? format->file_options : format->stored_options, " ", 0);

	for (; entry->long_name; entry++) {
		bool given = entry->arg == G_OPTION_ARG_NONE ? *(gboolean *)entry->arg_data
							     : *(char **)entry->arg_data != NULL;

		if (given && entry->short_name != 'o' &&
		    !g_strv_contains((const char *const *)allowed, entry->long_name))
			return error_set(error, "--%s does not apply to %s from %s",
					 entry->long_name, format->name,
					 from_file ? "a file" : "the state folder");
	}
	return true;
}

static bool write_export(FILE *out, void *data, GError **error)
{
	Export *export = data;

	export->out = out;
	return export->format->write(export, error);
}

static bool write_where_asked(const Cli *cli, Export *export, GError **error)
{
	const char *path = export->options->output ? export->options->output : "-";
	bool is_json = export->format->write == write_lnt && !export->options->submit;

	if ((!is_json && !output_leaves_json_alone(cli, path, error)) ||
	    !output_write(path, write_export, export, error))
		return false;
	if (cli->json && !output_is_standard(path))
		cli_print_json(json_pack("{s:o}", "file", json_text(path)));
	return true;
}

static bool export_to(const Cli *cli, const ExportOptions *options, const GOptionEntry *entries,
		      GError **error)
{
	const Format *format = find_format(cli->arguments[0], error);
	const char *source = cli->arguments[1];
	g_autofree char *commit = NULL;

	if (!format ||
	    (source && !cli_find_commit(cli, source, options->profile.job, &commit, error)))
		return false;

	bool from_file = format->file_options && source && !commit;
	if (!check_options(entries, format, from_file, error))
		return false;

	g_autoptr(Store) store = from_file ? NULL : store_open(cli->state, STORE_READ, error);
	if (!from_file && !store)
		return false;

	const ProfileOptions *runs = &options->profile;
	MeasuredFilter filter = {commit ? commit : source, runs->job, runs->benchmark, runs->board,
				 options->function};
	Export export = {format, options, from_file ? source : NULL, {store, cli->state, filter}};

	return write_where_asked(cli, &export, error);
}

static int run_export(int argc, char **argv)
{
	g_auto(ExportOptions) options = {0};
	const GOptionEntry entries[] = {
		{"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
		 "Write here instead of to standard output", "FILE"},
		STORED_RUN_OPTIONS(options.profile),
		SYMBOL_OPTIONS(options.profile),
		{"function", 0, 0, G_OPTION_ARG_FILENAME, &options.function,
		 "csv: only this function", "NAME"},
		{"event", 0, 0, G_OPTION_ARG_FILENAME, &options.event,
		 "This event of a profile (default: the one that measures time)", "NAME"},
		{"submit", 0, 0, G_OPTION_ARG_FILENAME, &options.submit,
		 "lnt: post to this submitRun URL", "URL"},
		{"all", 0, 0, G_OPTION_ARG_NONE, &options.all, "lnt: submit every measured commit",
		 NULL},
		{"order", 0, 0, G_OPTION_ARG_FILENAME, &options.order,
		 "lnt: the revision that LNT sorts by (default: the commit's time)", "NUMBER"},
		{0},
	};
	const CliSyntax syntax = {
		&export_command, entries,
		"Formats:\n"
		"  csv [SHA|FILE]    Each function of each stored run, or of a profile\n"
		"  values [SHA]      Elapsed time, memory and scores of each stored run, as CSV\n"
		"  findings [SHA]    Each finding, as CSV\n"
		"  folded SHA|FILE   Folded stacks, for flame graphs\n"
		"  pprof SHA|FILE    A profile for pprof\n"
		"  lnt [SHA]         An LNT report (default: of the newest commit)\n"
		"\n"
		"FILE is a profile in any format that `bisect top` reads, or - for standard "
		"input.\n"
		"A tag or a branch can stand for SHA.",
		1, 2};
	g_auto(Cli) cli = {0};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&cli, &syntax, argc, argv, &error) ||
	    !export_to(&cli, &options, entries, &error))
		return cli_fail(&cli, error);
	return EXIT_OK;
}

const CliCommand export_command = {"export", "FORMAT [SHA|FILE]",
				   "Write measurements as CSV, folded stacks, pprof or LNT",
				   run_export};
