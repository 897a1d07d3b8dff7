/* The report on a commit, with the ways on from it. Mail links here. */
#include "report/choose.h"
#include "report/layout.h"
#include "report/phrase.h"
#include "store/status.h"
#include "sys/array.h"
#include "web/cards.h"
#include "web/chart.h"
#include "web/files.h"
#include "web/history.h"
#include "web/parts.h"
#include "web/triage_form.h"

enum { COMMITS_AROUND = 20 };

/* A link that names no job was most likely sent when only the first had found the commit. */
static const char *first_job(const Report *report)
{
	const ReportFinding *oldest = report->findings[0];

	for (size_t i = 1; i < report->finding_count; i++)
		if (report->findings[i]->id < oldest->id)
			oldest = report->findings[i];
	return oldest->hunt->job;
}

static const void *load_finding(Page *page, GError **error)
{
	const CommitRow *commit = page_find_commit(page, page->argument, error);

	if (!commit)
		return NULL;

	ReportQuery query = {.commit = commit->commit, .hunt = page_number(page, "hunt", 0)};
	if (query.hunt && !store_status_of_hunt(page->store, page->arena, query.hunt))
		return page_refuse(error, HTTP_NOT_FOUND, "There is no such hunt.");

	const Reports *all =
		page_keep_reports(page, reports_about(page->store, page->state, query, error));
	if (!all)
		return NULL;
	query.job = page_text(page, "job");
	query.depth = REPORT_FULL;
	if (!query.job && all->count && !page->wants_json)
		query.job = first_job(all->reports);
	page->reports =
		page_keep_reports(page, reports_about(page->store, page->state, query, error));
	if (!page->reports)
		return NULL;
	if (!page->reports->count)
		return page_refuse(error, HTTP_NOT_FOUND, "There is no finding about commit %s%s.",
				   page->argument, query.job ? " in that job" : "");
	return all;
}

static json_t *finding_to_json(Page *page, G_GNUC_UNUSED const void *all)
{
	return reports_to_json(page->reports);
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
				 has_counts ? finding->short_function : finding->benchmark->name),
		     "Full history",
		     page_url(page, "history", NULL, "job", finding->hunt->job, "benchmark",
			      finding->benchmark->name, "function", query.function, "score",
			      query.score, "until", page_id(page, query.window.until), NULL));
	chart_history(page, finding->hunt->job, history, series);
	chart_legend(page);
}

static void write_jobs(Page *page, const Reports *all, const char *job)
{
	bool has_others = false;

	for (size_t i = 0; i < all->hunt_count; i++)
		has_others |= !g_str_equal(all->hunts[i]->job, job);
	if (!has_others)
		return;
	html_add(page->out, "<p class=\"note\">In each job:");
	for (size_t i = 0; i < all->count; i++)
		if (i == 0 || report_is_real(&all->reports[i]))
			cards_write_jobs(page, &all->reports[i], job);
	html_add(page->out, "</p>\n");
}

/* Behind a proxy, neither the scheme nor the prefix is known. */
static const char *own_address(Page *page)
{
	const Request *request = page->request;

	if (request->is_forwarded || !request_is_host(request->host))
		return NULL;
	return page_format(page, "http://%s%s", request->host, page->site->prefix);
}

static void write_finding(Page *page, const void *all)
{
	const RenderOptions options = {.root = page->root,
				       .served = page->state,
				       .site = own_address(page),
				       .has_login = page->site->user_header != NULL,
				       .evidence = true};
	const Report *reports = page->reports->reports;
	const char *job = reports->findings[0]->hunt->job;
	Document document = {&document_page, page->out};

	page->title = page_keep(page, phrase_title(reports));
	part_trail(page, job, page_url(page, "job", job, NULL), "Findings",
		   page_url(page, "findings", NULL, "job", job, NULL), NULL);
	write_jobs(page, all, job);
	for (const Report *report = reports; report < ARRAY_END(reports, page->reports->count);
	     report++) {
		const FindingPlace *place =
			store_finding_place(page->store, page->arena, report->findings[0]->id);

		if (!place)
			return;
		html_add(page->out, "<article>\n");
		layout_report_summary(&document, report, &options);
		write_buttons(page, report, place);
		if (!report->hunts[0]->is_trial)
			write_history(page, report->findings[0], place);
		triage_form_write(page, report);
		layout_report_details(&document, report, &options);
		html_add(page->out, "</article>\n");
	}
}

const PageKind finding_page = {
	"finding",
	{"commit", PARAMETER_COMMIT},
	{{"job", PARAMETER_TEXT}, {"hunt", PARAMETER_NUMBER}},
	load_finding,
	write_finding,
	finding_to_json,
	.submit = triage_form_submit,
};
