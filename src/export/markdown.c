#include "export/summary.h"

#include "report/address.h"
#include "report/cause.h"
#include "report/overview.h"
#include "report/phrase.h"
#include "report/verdict.h"
#include "sys/text.h"

#include <string.h>

enum { CELL_LIMIT = 200 };

/* A run of backticks longer than any in the text. */
static char *fence_for(const char *text, size_t shortest)
{
	size_t length = shortest;

	for (const char *c = text; (c = strchr(c, '`')); c += strspn(c, "`"))
		length = MAX(length, strspn(c, "`") + 1);
	return g_strnfill(length, '`');
}

/* Only a code span keeps a forge from making mentions, references and links out of text. */
static void add_code(GString *out, const char *text, bool in_table)
{
	g_autofree char *line = text_clean_line(text ? text : "", CELL_LIMIT);
	g_autoptr(GString) span = g_string_new(line);
	g_autofree char *fence = fence_for(line, 1);
	const char *padding = fence[1] ? " " : "";

	if (!*line)
		return;
	if (in_table) {
		g_string_replace(span, "\\|", "\\ |", 0);
		g_string_replace(span, "|", "\\|", 0);
	}
	g_string_append_printf(out, "%s%s%s%s%s", fence, padding, span->str, padding, fence);
}

static void add_block(GString *out, const char *text)
{
	g_autofree char *clean = g_strchomp(text_clean(text));
	g_autofree char *fence = fence_for(clean, 3);

	g_string_append_printf(out, "%s\n%s\n%s\n\n", fence, clean, fence);
}

static void add_prose(GString *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("\\`*_[]<>|&~$#!@", *text))
			g_string_append_c(out, '\\');
		g_string_append_c(out, *text);
	}
}

static void write_heading(Document *document, const char *text)
{
	g_string_append(document->out, "### ");
	add_prose(document->out, text);
	g_string_append(document->out, "\n\n");
}

static void write_paragraph(Document *document, const char *text)
{
	add_prose(document->out, text);
	g_string_append(document->out, "\n\n");
}

static void write_table(Document *document, const Table *table)
{
	GString *out = document->out;
	g_autoptr(ShortNames) names = table_short_names(table, false);

	for (unsigned r = 0; r < table->rows->len; r++) {
		const GArray *row = table->rows->pdata[r];

		for (unsigned c = 0; c < row->len; c++) {
			const Cell *cell = &g_array_index(row, Cell, c);

			g_string_append(out, "| ");
			if (cell->kind == CELL_SYMBOL || cell->kind == CELL_CODE)
				add_code(out, short_names_get(names, cell->text), true);
			else
				add_prose(out, cell->text);
			g_string_append_c(out, ' ');
		}
		g_string_append(out, "|\n");
		for (unsigned c = 0; r == 0 && c < row->len; c++)
			g_string_append_printf(out, "| ---%s %s",
					       table_column_is_numeric(table, c) ? ":" : "",
					       c + 1 == row->len ? "|\n" : "");
	}
	g_string_append_c(out, '\n');
}

/* Enough of a format for the sections of report/overview.h. */
static const DocumentFormat sections = {
	.heading = write_heading, .paragraph = write_paragraph, .table = write_table};

static void add_commit(GString *out, const ReportCommit *commit)
{
	if (commit->url && g_str_has_prefix(commit->url, "http")) {
		g_autofree char *url = g_uri_escape_string(commit->url, "/:?=&%#+;@", false);

		g_string_append_printf(out, "[`%.*s`](%s)", REPORT_SHORT_ID, commit->id, url);
	} else {
		g_string_append_printf(out, "`%.*s`", REPORT_SHORT_ID, commit->id);
	}
}

static void add_heading(GString *out, const Report *report)
{
	const char *status = status_names[report->status];

	g_string_append_printf(out, "### %c%s: ", g_ascii_toupper(*status), status + 1);
	add_code(out, report->component, false);
	g_string_append_c(out, ' ');
	if (report->status != SEARCH_CONFIRMED) {
		add_commit(out, &report->findings[0]->last_good);
		g_string_append(out, " to ");
	}
	add_commit(out, &report->commit);
	g_string_append(out, "\n\n");
	if (report->status != SEARCH_CONFIRMED) {
		add_prose(out, report->findings[0]->reason);
	} else {
		g_string_append(out, "Commit ");
		add_code(out, report->commit.subject, false);
		if (report->author_name)
			g_string_append(out, " by ");
		add_code(out, report->author_name, false);
	}
	g_string_append(out, "\n\n");
}

static void add_finding(GString *out, const ReportFinding *finding, bool with_job)
{
	g_autofree char *change = phrase_finding_change(finding);
	g_autofree char *whole = format_percent(finding->benchmark_change.change);
	g_autofree char *fix = phrase_fix(finding);
	g_autofree char *place = phrase_place(finding);

	g_string_append(out, "| ");
	if (with_job) {
		add_code(out, finding->hunt->job, true);
		g_string_append(out, ": ");
	}
	add_code(out, finding->benchmark->name, true);
	g_string_append(out, " | ");
	add_code(out, place, true);
	if (fix)
		g_string_append_printf(out, " (%s)", fix);
	if (!report_finding_is_failure(finding))
		g_string_append_printf(out, " | %s | %s%s | %s |\n", change, whole,
				       report_finding_is_hidden(finding) ? " (hidden)" : "",
				       code_names[finding->code]);
	else
		g_string_append_printf(out, " | `%s` | | |\n", kind_names[finding->kind]);
}

static void add_report(GString *out, const Reports *reports, const Report *report)
{
	const Cause *cause = report->findings[0]->cause;
	g_autofree char *shown =
		cause && cause->experiment ? cause_summary(report->findings[0]) : NULL;

	add_heading(out, report);
	if (shown)
		write_paragraph(&(Document){&sections, out}, shown);
	g_string_append(out, "| benchmark | function | change | whole benchmark | code |\n"
			     "| --- | --- | --- | --- | --- |\n");
	for (size_t i = 0; i < report->finding_count; i++)
		add_finding(out, report->findings[i], reports->hunt_count > 1);
	g_string_append_c(out, '\n');
	if (report_is_real(report) && !report->hunts[0]->compares_ends) {
		g_autofree char *command = address_reproduce(
			report->findings[0],
			&(RenderOptions){.state = reports->state, .travels = true});

		add_block(out, command);
	}
}

static void add_hunt(GString *out, const Reports *reports, const ReportHunt *hunt)
{
	g_autofree char *builds = format_count(hunt->builds, "build");
	g_autofree char *runs = format_count(hunt->runs, "run");

	g_string_append(out, "### ");
	add_code(out, hunt->job, false);
	g_string_append_printf(out, ": %s, %s\n\n", builds, runs);
	for (size_t i = 0; i < hunt->benchmark_count; i++) {
		const ReportBenchmark *benchmark = &hunt->benchmarks[i];
		g_autofree char *coverage = verdict_coverage(reports, hunt, benchmark);
		g_autofree char *doubt = verdict_doubt(reports, hunt, benchmark);

		g_string_append(out, "- ");
		add_code(out, benchmark->name, false);
		g_string_append(out, ": ");
		add_prose(out, coverage);
		if (doubt) {
			/* It may quote a function's name or a build's log. */
			g_string_append(out, " **Not judged:** ");
			add_code(out, doubt, false);
		}
		g_string_append_c(out, '\n');
	}
	for (const char **warning = hunt->warnings; *warning; warning++) {
		g_string_append(out, "- Warning: ");
		add_code(out, *warning, false);
		g_string_append_c(out, '\n');
	}
	g_string_append_c(out, '\n');
}

char *export_markdown(const Reports *reports)
{
	GString *out = g_string_new(NULL);
	Document document = {&sections, out};
	size_t real = 0, open = 0;

	for (size_t i = 0; i < reports->count; i++) {
		real += report_is_real(&reports->reports[i]);
		open += reports->reports[i].status == SEARCH_INCONCLUSIVE;
	}
	g_autofree char *count = format_count(real, "regression");
	const char *otherwise = reports_verdict(reports) == VERDICT_CLEAR
					? "no regression found"
					: "unproven, as not every benchmark could be judged";
	g_string_append_printf(out, "## bisect: %s", real ? count : otherwise);
	if (open)
		g_string_append_printf(out, ", %zu inconclusive", open);
	g_string_append(out, "\n\n");
	document_take_paragraph(&document, phrase_geomean(reports));
	for (size_t i = 0; i < reports->count; i++) {
		const Report *report = &reports->reports[i];

		if (report_is_real(report) || report->status == SEARCH_INCONCLUSIVE)
			add_report(out, reports, report);
	}
	layout_gains(&document, reports);
	layout_overview(&document, reports);
	for (size_t i = 0; i < reports->hunt_count; i++)
		add_hunt(out, reports, reports->hunts[i]);
	return g_string_free(out, false);
}

char *export_markdown_trouble(const char *job, const char *message)
{
	GString *out = g_string_new("## bisect: no verdict on ");

	add_code(out, job, false);
	g_string_append(out, "\n\n");
	add_block(out, message);
	return g_string_free(out, false);
}
