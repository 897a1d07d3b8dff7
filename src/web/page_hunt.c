/* One hunt: how far it is, what it found, and what it could have seen. */
#include "report/overview.h"
#include "report/phrase.h"
#include "report/render.h"
#include "report/verdict.h"
#include "store/names.h"
#include "web/cards.h"
#include "web/overview.h"
#include "web/parts.h"

static bool is_unfinished(const StatusHunt *hunt)
{
	return hunt->state <= HUNT_CONCLUDED;
}

/* The others look for a broken build, a fix or a cause. */
static bool has_verdict(const ReportHunt *hunt)
{
	return hunt->is_triaged || hunt->compares_ends || hunt->has_claims;
}

static const void *load_hunt(Page *page, GError **error)
{
	const ReportQuery query = {.hunt = g_ascii_strtoll(page->argument, NULL, 10)};
	const StatusHunt *hunt = store_status_of_hunt(page->store, page->arena, query.hunt);
	const Status *status = status_gather(page->store, page->arena, page->state);

	if (!hunt)
		return page_refuse(error, HTTP_NOT_FOUND, "There is no hunt %s.", page->argument);
	for (size_t i = 0; i < status->hunt_count; i++)
		if (status->hunts[i].id == query.hunt)
			hunt = &status->hunts[i];
	return page_load_reports(page, &query, error) ? hunt : NULL;
}

static json_t *hunt_to_json(Page *page, const void *hunt)
{
	json_t *document = reports_to_json(page->reports);
	json_t *progress = record_to_json(RECORD(StatusHunt), hunt);

	if (!is_unfinished(hunt))
		json_object_del(progress, "served");
	json_object_set_new(document, "progress", progress);
	return document;
}

static void write_progress(Page *page, const StatusHunt *progress)
{
	html_add(page->out, "<div class=\"byline\"><span>");
	part_range(page, progress->good, progress->bad);
	html_add(page->out, "</span><span>%s</span><span>started ",
		 page_keep(page, format_count(progress->commits.value, "commit")));
	part_age(page, progress->started_at);
	html_add(page->out, "</span>");
	part_state(page, hunt_state_names[progress->state]);
	if (progress->state == HUNT_DONE && has_verdict(page->reports->hunts[0]))
		part_state(page, verdict_name(reports_verdict(page->reports)));
	html_add(page->out, "</div><div>");
	if (is_unfinished(progress)) {
		overview_write_progress(page, progress);
	} else {
		part_remark(page, page_keep(page, status_describe_effort(progress)));
		overview_write_problem(page, progress->job, NULL, progress->problem);
	}
	html_add(page->out, "</div>\n");
}

static void write_coverage(Page *page, const ReportHunt *hunt)
{
	Grid grid = part_section(page, "What the ends of the range showed", "Benchmark|Result");

	for (size_t i = 0; i < hunt->benchmark_count; i++) {
		const ReportBenchmark *benchmark = &hunt->benchmarks[i];

		part_text_cell(&grid, "name", benchmark->name,
			       page_url(page, "history", NULL, "job", hunt->job, "benchmark",
					benchmark->name, NULL));
		part_text_cell(&grid, "prose",
			       page_keep(page, verdict_coverage(page->reports, hunt, benchmark)),
			       NULL);
		if (hunt->state == HUNT_DONE)
			part_remark(page,
				    page_keep(page, verdict_doubt(page->reports, hunt, benchmark)));
	}
	part_grid_end(&grid);
	for (const char **warning = hunt->warnings; warning && *warning; warning++)
		html_add(page->out, "<p class=\"warning\">%s</p>\n", *warning);
}

static void write_hunt(Page *page, const void *view)
{
	const StatusHunt *progress = view;
	const ReportHunt *hunt = page->reports->hunts[0];
	const CommitRow *newer =
		hunt->compares_ends ? page_find_commit(page, progress->bad, NULL) : NULL;
	Document document = {&document_page, page->out};

	part_trail(page, hunt->job, page_url(page, "job", hunt->job, NULL), NULL);
	part_title(page, page_format(page, "Hunt #%s (%s)", page_id(page, hunt->id), hunt->kind),
		   newer ? newer->subject : NULL);
	write_progress(page, progress);
	if (g_str_equal(hunt->kind, "experiment")) {
		html_add(page->out, "<p class=\"buttons\">");
		part_button(page, "The finding, with what the experiments showed",
			    page_url(page, "finding", progress->bad, "job", hunt->job, NULL));
		html_add(page->out, "</p>\n");
	}
	if (!has_verdict(hunt) && !page->reports->count)
		return;
	part_remark(page, page_keep(page, phrase_geomean(page->reports)));
	part_heading(page, "Findings", "Compare the ends",
		     page_url(page, "compare", NULL, "before", progress->good, "after",
			      progress->bad, "job", hunt->job, NULL));
	cards_write(page, hunt->state == HUNT_DONE
				  ? page_keep(page, verdict_headline(page->reports))
				  : "It has reached no verdict.");
	layout_overview(&document, page->reports);
	write_coverage(page, hunt);
}

const PageKind hunt_page = {
	"hunt", {"hunt", PARAMETER_NUMBER}, .load = load_hunt, write_hunt, hunt_to_json};
