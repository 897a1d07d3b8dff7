#include "report/layout.h"

#include "report/cause.h"
#include "report/phrase.h"

enum { MOST_EXPLAINED = 3 }; /* in a brief report */
enum { MOST_CANDIDATES = 20 };

static void add_affected(Table *table, const ReportFinding *finding, bool with_job)
{
	g_autofree char *fix = phrase_fix(finding);
	const char *triage =
		!fix && g_strcmp0(finding->triage, "open") != 0 ? finding->triage : NULL;
	const char *state = fix ? fix : triage;

	table_start_row(table);
	if (with_job)
		table_add(table, CELL_TEXT, finding->hunt->job);
	table_add(table, CELL_TEXT, finding->benchmark->name);
	layout_place(table, finding);
	if (report_finding_is_failure(finding)) {
		table_add(table, CELL_NUMBER, "-");
		table_add(table, CELL_NUMBER, "-");
		table_add(table, CELL_NUMBER, kind_names[finding->kind]);
		table_add(table, CELL_NUMBER, "-");
	} else {
		table_take(table, CELL_NUMBER, phrase_cost(finding, finding->before));
		table_take(table, CELL_NUMBER, phrase_cost(finding, finding->after));
		table_take(table, CELL_NUMBER, phrase_finding_change(finding));
		table_take(table, CELL_NUMBER, format_percent(finding->benchmark_change.change));
	}
	table_take(table, CELL_TEXT,
		   g_strconcat(code_names[finding->code],
			       report_finding_is_hidden(finding) ? ", hidden" : "",
			       state ? ", " : "", state, NULL));
}

static void write_affected(Document *document, const Report *report)
{
	static const char *const headings[] = {"Job",    "Benchmark", "Function", "Before", "After",
					       "Change", "Overall",   "Code",     NULL};
	bool with_job = report->hunt_count > 1;

	if (report->finding_count < 2)
		return;

	g_autoptr(Table) table = table_new(with_job ? headings : headings + 1);
	bool has_rising_score = false;

	for (size_t i = 0; i < report->finding_count; i++) {
		add_affected(table, report->findings[i], with_job);
		has_rising_score |= report->findings[i]->quantity.higher_is_better;
	}
	document_section(document, table, "Everything affected");
	if (has_rising_score)
		document->format->paragraph(document, "A change above zero is worse: a score that "
						      "should be high and halves is +100%.");
}

static void write_candidates(Document *document, const ReportFinding *finding,
			     const RenderOptions *options)
{
	size_t count = finding->candidate_count, shown = MIN(count, MOST_CANDIDATES);

	if (finding->status == SEARCH_CONFIRMED || finding->hunt->has_claims || !count)
		return;

	g_autoptr(Table) table = table_new(NULL);
	for (size_t i = 0; i < shown; i++) {
		const ReportCommit *commit = &finding->candidates[i];

		table_start_row(table);
		table_take(table, CELL_CODE, g_strndup(commit->id, REPORT_SHORT_ID));
		layout_link_commit(table, commit, options);
		table_add(table, CELL_PROSE, commit->subject);
	}
	document_section(document, table, "Candidates, none of them blamed");
	if (shown < count)
		document_take_paragraph(document, g_strdup_printf("And %zu more.", count - shown));
}

static void write_whole_names(Document *document, const Report *report)
{
	g_autoptr(Table) table = table_new(NULL);
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; i < report->finding_count; i++) {
		const char *whole = report->findings[i]->function;
		const char *shown = report->findings[i]->short_function;

		if (g_strcmp0(shown, whole) == 0 || !g_hash_table_add(seen, (char *)whole))
			continue;
		table_start_row(table);
		table_add(table, CELL_CODE, whole);
	}
	if (!table->rows->len)
		return;
	if (!document->format->has_figures)
		document->format->heading(document, "Whole names");
	document_fold(document, "Whole names");
	document->format->table(document, table);
	document_fold_end(document);
}

void layout_report_summary(Document *document, const Report *report, const RenderOptions *options)
{
	layout_first_screen(document, report, options);
	write_affected(document, report);
	if (!layout_is_brief(document, options))
		write_whole_names(document, report);
	write_candidates(document, report->findings[0], options);
}

static void write_briefly(Document *document, const Report *report, const RenderOptions *options)
{
	const ReportFinding *first = report->findings[0];
	const json_t *rows = json_object_get(json_object_get(first->why, "annotation"), "rows");

	for (size_t i = 0; i < MIN(report->finding_count, MOST_EXPLAINED); i++)
		layout_why(document, report->findings[i], i == 0, true);
	if (report->finding_count > 1 || rows ||
	    g_strcmp0(first->short_function, first->function) != 0)
		document->format->paragraph(
			document, options->state ? "`bisect show --evidence` has every function, "
						   "with its whole name and listing, and each run."
						 : "The report's page has every function, with its "
						   "whole name and listing, and each run.");
}

static void write_in_full(Document *document, const Report *report, const RenderOptions *options)
{
	for (size_t i = 0; i < report->finding_count; i++) {
		const ReportFinding *finding = report->findings[i];
		g_autofree char *effect = phrase_effect(finding);
		g_autofree char *summary = g_strdup_printf("%s, of %s", effect, finding->hunt->job);

		if (i == 1 && document->format->has_figures)
			document->format->heading(document, "The other findings");
		if (i > 0)
			document_fold(document, report->hunt_count > 1 ? summary : effect);
		layout_why(document, finding, i == 0, false);
		layout_evidence(document, finding, options);
		if (i > 0)
			document_fold_end(document);
	}
}

void layout_report_details(Document *document, const Report *report, const RenderOptions *options)
{
	layout_cause(document, report, options);
	if (layout_is_brief(document, options))
		write_briefly(document, report, options);
	else
		write_in_full(document, report, options);
	for (size_t i = 0; i < report->hunt_count; i++)
		layout_configuration(document, report, report->hunts[i], options);
	if (report->commit_text && !options->no_commit) {
		document->format->heading(document, "The commit");
		document->format->diff(document, report->commit_text);
	}
}

void layout_report(Document *document, const Report *report, const RenderOptions *options)
{
	layout_report_summary(document, report, options);
	layout_report_details(document, report, options);
}
