/* One hunt: how far it is, what it found, and what it could have seen. */
#include "report/phrase.h"
#include "report/status.h"
#include "store/status.h"
#include "web/overview.h"
#include "web/parts.h"

static json_t *load_hunt(Page *page, GError **error)
{
	const ReportQuery query = {.hunt = g_ascii_strtoll(page->argument, NULL, 10)};
	g_autoptr(json_t) stored = store_status_of_hunt(page->store, query.hunt);

	if (!stored)
		return page_refuse(error, HTTP_NOT_FOUND, "There is no hunt %s.", page->argument);

	g_autoptr(json_t) overview = overview_load(page->store, page->state);
	json_t *in_hand = overview_find(overview, "hunts", "id", json_integer(query.hunt));
	json_t *reports = page_load_reports(page, &query, error);
	json_object_set(reports, "progress", in_hand ? in_hand : stored);
	return reports;
}

static void write_progress(Page *page, const json_t *progress)
{
	html_add(page->out, "<div class=\"byline\"><span>");
	part_range(page, progress);
	html_add(page->out, "</span><span>%s</span><span>started ",
		 page_keep(page, format_count(json_get_integer(progress, "commits"), "commit")));
	part_age(page, progress, "started_at");
	html_add(page->out, "</span>");
	part_state(page, json_get_text(progress, "state"));
	html_add(page->out, "</div><div>");
	if (json_object_get(progress, "served")) {
		overview_write_progress(page, progress);
	} else {
		part_remark(page, page_keep(page, status_describe_effort(progress)));
		part_remark(page, json_get_text(progress, "problem"));
	}
	html_add(page->out, "</div>\n");
}

static void write_coverage(Page *page, const ReportHunt *hunt)
{
	part_heading(page, "What the ends of the range showed", NULL, NULL);

	Grid grid = part_grid(page, "Benchmark|Result");
	for (size_t i = 0; i < hunt->benchmark_count; i++) {
		const ReportBenchmark *benchmark = &hunt->benchmarks[i];

		part_text_cell(&grid, "name", benchmark->name,
			       page_url(page, "history", NULL, "job", hunt->job, "benchmark",
					benchmark->name, NULL));
		part_text_cell(&grid, "prose", page_keep(page, phrase_coverage(hunt, benchmark)),
			       NULL);
	}
	part_grid_end(&grid);
	for (const char **warning = hunt->warnings; warning && *warning; warning++)
		html_add(page->out, "<p class=\"warning\">%s</p>\n", *warning);
}

static void write_hunt(Page *page, const json_t *data)
{
	const json_t *progress = json_object_get(data, "progress");
	const ReportHunt *hunt = page->reports->hunts[0];

	part_trail(page, hunt->job, page_url(page, "job", hunt->job, NULL), NULL);
	part_title(page, page_format(page, "Hunt #%s (%s)", page_id(page, hunt->id), hunt->kind),
		   NULL);
	write_progress(page, progress);
	part_heading(page, "Findings", "Compare the ends",
		     page_url(page, "compare", NULL, "before", json_get_text(progress, "good"),
			      "after", json_get_text(progress, "bad"), "job", hunt->job, NULL));
	part_reports(page, g_str_equal(hunt->state, "done") ? "It found no regression."
							    : "It has reached no verdict.");
	write_coverage(page, hunt);
}

const PageKind hunt_page = {"hunt", {"hunt", PARAMETER_NUMBER}, .load = load_hunt, write_hunt};
