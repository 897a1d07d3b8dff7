/* The report on a commit, with the ways on from it. Mail links here. */
#include "report/layout.h"
#include "report/phrase.h"
#include "store/browse.h"
#include "sys/text.h"
#include "web/chart.h"
#include "web/files.h"
#include "web/history.h"
#include "web/parts.h"

enum { COMMITS_AROUND = 20 };

static json_t *load_finding(Page *page, GError **error)
{
	g_autoptr(json_t) commit = page_find_commit(page, page->argument, error);
	ReportQuery query = {.commit = json_get_text(commit, "commit"),
			     .job = page_text(page, "job"),
			     .depth = REPORT_FULL};

	if (!commit)
		return NULL;
	/* An engineer's own state folder may know the commit from reproductions alone. */
	for (int wider = 0; wider < 2; wider++) {
		query.with_reproductions = wider;

		g_autoptr(json_t) reports = page_load_reports(page, &query, error);
		if (!reports || page->reports->count)
			return g_steal_pointer(&reports);
	}
	return page_refuse(error, HTTP_NOT_FOUND, "There is no finding about commit %s%s.",
			   page->argument, query.job ? " in that job" : "");
}

static const char *download_url(Page *page, const char *path)
{
	return files_have(page->state, path) ? page_url(page, "file", path, NULL) : NULL;
}

static void write_buttons(Page *page, const Report *report, const json_t *place)
{
	const ReportFinding *first = report->findings[0];

	html_add(page->out, "<p class=\"buttons\">");
	part_button(page, "Compare the two commits",
		    page_url(page, "compare", NULL, "before", json_get_text(place, "good"), "after",
			     json_get_text(place, "bad"), "job", first->hunt->job, NULL));
	part_button(page, "The hunt", page_url(page, "hunt", page_id(page, first->hunt->id), NULL));
	if (report->folder)
		part_button(
			page, "Download the report",
			download_url(page, page_format(page, "%s/report.html", report->folder)));
	part_button(page, "Download the manifest", download_url(page, first->manifest));
	html_add(page->out, "</p>\n");
}

static void write_history(Page *page, const ReportFinding *finding, const json_t *place)
{
	HistoryQuery query = {{.benchmark = json_get_integer(place, "benchmark"),
			       .until = json_get_integer(place, "bad_point"),
			       .limit = COMMITS_AROUND}};
	bool has_counts =
		finding->function &&
		store_has_function(page->store, query.window.benchmark, finding->function);

	query.function = has_counts ? finding->function : NULL;
	query.window.until = store_history_later(page->store, &query.window);
	query.window.limit = 2 * COMMITS_AROUND;

	g_autoptr(json_t) history = history_load(page, &query);
	if (json_array_size(json_object_get(history, "series")) == 0)
		return;
	part_heading(page,
		     page_format(page, "%s over commits",
				 has_counts
					 ? page_keep(page, text_clean_line(finding->function, 120))
					 : finding->benchmark->name),
		     "Full history",
		     page_url(page, "history", NULL, "job", finding->hunt->job, "benchmark",
			      finding->benchmark->name, "function", query.function, "until",
			      page_id(page, query.window.until), NULL));
	chart_history(page, history, 0);
	chart_legend(page);
}

static void write_finding(Page *page, G_GNUC_UNUSED const json_t *data)
{
	const RenderOptions options = {.root = page->root, .evidence = true};
	const Report *reports = page->reports->reports;
	const char *job = reports->findings[0]->hunt->job;
	Document document = {&document_page, page->out};

	page->title = page_keep(page, phrase_title(reports));
	part_trail(page, job, page_url(page, "job", job, NULL), "Findings",
		   page_url(page, "findings", NULL, "job", job, NULL), NULL);
	for (const Report *report = reports; report < reports + page->reports->count; report++) {
		g_autoptr(json_t) place = store_finding_place(page->store, report->findings[0]->id);

		html_add(page->out, "<article>\n");
		layout_report_summary(&document, report, &options);
		write_buttons(page, report, place);
		write_history(page, report->findings[0], place);
		layout_report_details(&document, report, &options);
		html_add(page->out, "</article>\n");
	}
}

const PageKind finding_page = {
	"finding",     {"commit", PARAMETER_COMMIT}, {{"job", PARAMETER_TEXT}}, load_finding,
	write_finding,
};
