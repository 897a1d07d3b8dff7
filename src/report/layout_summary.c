/* Many findings at a glance, and what each hunt spent and could have seen. */
#include "report/layout.h"

#include "report/address.h"
#include "report/overview.h"
#include "report/phrase.h"
#include "report/verdict.h"
#include "sys/text.h"

static void add_listed(Table *table, const Report *report, const ReportFinding *finding)
{
	table_start_row(table);
	table_take(table, CELL_CODE, g_strndup(report->commit.id, REPORT_SHORT_ID));
	table_add(table, CELL_TEXT, status_names[finding->status]);
	table_add(table, CELL_TEXT,
		  finding->is_reverted     ? "reverted"
		  : report_is_real(report) ? finding->triage
					   : "-");
	table_add(table, CELL_TEXT, finding->hunt->job);
	table_add(table, CELL_TEXT, finding->benchmark->name);
	layout_place(table, finding);
	table_take(table, CELL_NUMBER,
		   report_finding_is_failure(finding) ? g_strdup(kind_names[finding->kind])
						      : phrase_finding_percent(finding));
	table_add(table, CELL_TEXT, code_names[finding->code]);
	if (report->status == SEARCH_CONFIRMED && report->commit.subject)
		table_take(table, CELL_TEXT, text_clean_line(report->commit.subject, 50));
}

void layout_list(Document *document, const Reports *reports)
{
	g_autoptr(Table) table =
		table_new((const char *[]){"Commit", "Status", "Triage", "Job", "Benchmark",
					   "Function", "Change", "Code", "Subject", NULL});

	for (size_t i = 0; i < reports->count; i++)
		for (size_t f = 0; f < reports->reports[i].finding_count; f++)
			add_listed(table, &reports->reports[i], reports->reports[i].findings[f]);
	document->format->table(document, table);
}

static char *describe_briefly(const Report *report, const ReportFinding *finding)
{
	Report alone = *report;

	alone.findings = &finding;
	alone.finding_count = 1;

	g_autofree char *title = phrase_title(&alone);
	g_autofree char *change = phrase_finding_change(finding);
	g_autofree char *certainty = phrase_certainty(finding);
	if (report_finding_is_failure(finding))
		return g_strdup_printf("%s. %s", title, certainty);
	return g_strdup_printf("%s: %s%s. %s", title, change,
			       finding->quantity.higher_is_better ? " as a cost" : "", certainty);
}

static void write_other_findings(Document *document, const Reports *reports)
{
	g_autoptr(Table) table = table_new(NULL);

	for (size_t i = 0; i < reports->count; i++) {
		const Report *report = &reports->reports[i];

		for (size_t f = 0; !report_is_real(report) && f < report->finding_count; f++)
			if (!overview_shows_gain(report->findings[f]))
				table_take_fact(table, status_names[report->status], CELL_PROSE,
						describe_briefly(report, report->findings[f]));
	}
	document_section(document, table, "Looked at, and nobody blamed");
}

static char *describe_range(const ReportHunt *hunt)
{
	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < hunt->component_count; i++) {
		g_string_append_printf(text, "%s%s %.*s", i ? ", " : "", hunt->components[i].name,
				       REPORT_SHORT_ID, hunt->good[i]);
		if (!g_str_equal(hunt->good[i], hunt->bad[i]))
			g_string_append_printf(text, "..%.*s", REPORT_SHORT_ID, hunt->bad[i]);
	}
	return g_string_free(text, FALSE);
}

static void write_hunt(Document *document, const Reports *reports, const ReportHunt *hunt,
		       bool with_warnings)
{
	g_autofree char *builds = format_count(hunt->builds, "build");
	g_autofree char *runs = format_count(hunt->runs, "run");
	g_autoptr(Table) facts = table_new(NULL);

	table_take_fact(facts, "Range", CELL_PROSE, describe_range(hunt));
	if (hunt->is_trial)
		table_add_fact(facts, "", CELL_PROSE,
			       "That is the base, then the work on top of it. Putting it there may "
			       "have given its commits new ids.");
	table_take_fact(facts, "Cost", CELL_PROSE, g_strconcat(builds, " and ", runs, NULL));
	for (size_t i = 0; i < hunt->benchmark_count; i++)
		table_take_fact(facts, hunt->benchmarks[i].name, CELL_PROSE,
				verdict_coverage(reports, hunt, &hunt->benchmarks[i]));
	for (const char **warning = hunt->warnings; with_warnings && warning && *warning; warning++)
		table_add_fact(facts, "Warning", CELL_PROSE, *warning);
	document_section(document, facts, "What was measured: %s", hunt->job);
}

static void write_doubts(Document *document, const Reports *reports)
{
	g_autoptr(GArray) doubts = verdict_doubts(reports);
	g_autoptr(Table) table = table_new(NULL);

	for (unsigned i = 0; i < doubts->len; i++) {
		const Doubt *doubt = &g_array_index(doubts, Doubt, i);

		table_add_fact(table, doubt->benchmark->name, CELL_PROSE, doubt->text);
	}
	/* Without a regression, the headline has the first. */
	if (table->rows->len > (reports_any_real(reports) ? 0 : 1))
		document_section(document, table, "What could not be told");
}

/* After a long commit, the verdicts have scrolled away: end on them. */
static void write_verdicts(Document *document, const Reports *reports, const RenderOptions *options)
{
	g_autoptr(Table) table = table_new(NULL);

	for (size_t i = 0; i < reports->count; i++) {
		const Report *report = &reports->reports[i];

		if (!report_is_real(report))
			continue;
		table_take_fact(table, status_names[report->status], CELL_PROSE,
				phrase_verdict(report));
		if (options->state && report->folder)
			table_take_fact(table, "", CELL_CODE,
					g_build_filename(options->state, report->folder,
							 "report.html", NULL));
		if (options->state && report->hunts[0]->is_triaged)
			table_take_fact(table, "", CELL_COMMAND,
					address_reproduce(report->findings[0], options));
	}
	document_section(document, table, "Result");
}

void layout_reports(Document *document, const Reports *reports, const RenderOptions *options)
{
	bool any_real = reports_any_real(reports);

	if (!any_real) {
		g_autofree char *headline = verdict_headline(reports);

		document->format->title(document, verdict_name(reports_verdict(reports)), headline);
	}
	for (size_t i = 0; i < reports->count; i++)
		if (report_is_real(&reports->reports[i]))
			layout_report(document, &reports->reports[i], options);
	write_other_findings(document, reports);
	for (size_t i = 0; i < reports->hunt_count; i++)
		write_hunt(document, reports, reports->hunts[i], !any_real);
	write_doubts(document, reports);
	layout_overview(document, reports);
	layout_gains(document, reports);
	if (any_real && !document->format->has_figures)
		write_verdicts(document, reports, options);
	document_take_paragraph(document, phrase_geomean(reports));
}
