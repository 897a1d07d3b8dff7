/* The report on a commit, with the ways on from it. Mail links here. */
#include "report/choose.h"
#include "report/layout.h"
#include "report/phrase.h"
#include "sys/array.h"
#include "sys/text.h"
#include "web/chart.h"
#include "web/files.h"
#include "web/history.h"
#include "web/parts.h"

enum { COMMITS_AROUND = 20 };

static const void *load_finding(Page *page, GError **error)
{
	const CommitRow *commit = page_find_commit(page, page->argument, error);

	if (!commit)
		return NULL;

	ReportQuery query = {
		.commit = commit->commit, .job = page_text(page, "job"), .depth = REPORT_FULL};
	page->reports = reports_about(page->store, page->state, query, error);
	if (!page->reports || page->reports->count)
		return page->reports;
	return page_refuse(error, HTTP_NOT_FOUND, "There is no finding about commit %s%s.",
			   page->argument, query.job ? " in that job" : "");
}

static json_t *finding_to_json(G_GNUC_UNUSED Page *page, const void *reports)
{
	return reports_to_json(reports);
}

static const char *download_url(Page *page, const char *path)
{
	return files_have(page->state, path) ? page_url(page, "file", path, NULL) : NULL;
}

static void write_buttons(Page *page, const Report *report, const FindingPlace *place)
{
	const ReportFinding *first = report->findings[0];

	html_add(page->out, "<p class=\"buttons\">");
	part_button(page, "Compare the two commits",
		    page_url(page, "compare", NULL, "before", place->good, "after", place->bad,
			     "job", first->hunt->job, NULL));
	part_button(page, "The hunt", page_url(page, "hunt", page_id(page, first->hunt->id), NULL));
	if (report->folder)
		part_button(
			page, "Download the report",
			download_url(page, page_format(page, "%s/report.html", report->folder)));
	part_button(page, "Download the manifest", download_url(page, first->manifest));
	html_add(page->out, "</p>\n");
}

static const HistorySeries *series_of(const History *history, const Quantity *quantity)
{
	if (!quantity->metric)
		return history->series_count ? history->series : NULL;
	for (size_t i = 0; i < history->value_series_count; i++)
		if (g_str_equal(history->value_series[i].quantity.metric, quantity->metric) &&
		    history->value_series[i].quantity.is_per_work == quantity->is_per_work)
			return &history->value_series[i];
	return NULL;
}

static void write_history(Page *page, const ReportFinding *finding, const FindingPlace *place)
{
	HistoryQuery query = {
		{.benchmark = place->benchmark, .until = place->bad_point, .limit = COMMITS_AROUND},
		.score = finding->quantity.score};
	bool has_counts =
		finding->function &&
		store_has_function(page->store, query.window.benchmark, finding->function);

	query.function = has_counts ? finding->function : NULL;
	query.window.until = store_history_later(page->store, &query.window);
	query.window.limit = 2 * COMMITS_AROUND;

	const History *history = history_load(page, &query);
	const HistorySeries *series = series_of(history, &finding->quantity);
	if (!series)
		return;
	part_heading(page,
		     page_format(page, "%s over commits",
				 has_counts
					 ? page_keep(page, text_clean_line(finding->function, 120))
					 : finding->benchmark->name),
		     "Full history",
		     page_url(page, "history", NULL, "job", finding->hunt->job, "benchmark",
			      finding->benchmark->name, "function", query.function, "score",
			      query.score, "until", page_id(page, query.window.until), NULL));
	chart_history(page, history, series);
	chart_legend(page);
}

static void write_finding(Page *page, G_GNUC_UNUSED const void *view)
{
	const RenderOptions options = {.root = page->root, .evidence = true};
	const Report *reports = page->reports->reports;
	const char *job = reports->findings[0]->hunt->job;
	Document document = {&document_page, page->out};

	page->title = page_keep(page, phrase_title(reports));
	part_trail(page, job, page_url(page, "job", job, NULL), "Findings",
		   page_url(page, "findings", NULL, "job", job, NULL), NULL);
	for (const Report *report = reports; report < ARRAY_END(reports, page->reports->count);
	     report++) {
		const FindingPlace *place =
			store_finding_place(page->store, page->arena, report->findings[0]->id);

		if (!place)
			return;
		html_add(page->out, "<article>\n");
		layout_report_summary(&document, report, &options);
		write_buttons(page, report, place);
		write_history(page, report->findings[0], place);
		layout_report_details(&document, report, &options);
		html_add(page->out, "</article>\n");
	}
}

const PageKind finding_page = {
	"finding",
	{"commit", PARAMETER_COMMIT},
	{{"job", PARAMETER_TEXT}},
	load_finding,
	write_finding,
	finding_to_json,
};
