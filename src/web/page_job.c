/* One job: its benchmarks, open findings, hunts and measured commits. */
#include "store/browse.h"
#include "web/chart.h"
#include "web/history.h"
#include "web/overview.h"

enum { MOST_FINDINGS = 30, MOST_HUNTS = 10, MOST_COMMITS = 10 };

static json_t *load_benchmarks(Page *page, int64_t job)
{
	json_t *benchmarks = store_list_benchmarks(page->store, job), *benchmark;

	EACH (benchmark, benchmarks) {
		const HistoryQuery query = {
			{.benchmark = json_get_integer(benchmark, "id"), .limit = TREND_COMMITS}};

		json_object_set_new(benchmark, "trend", history_trend(page, &query));
		json_object_del(benchmark, "id");
	}
	return benchmarks;
}

static json_t *load_job(Page *page, GError **error)
{
	const char *name = page->argument;
	const ReportQuery open = {
		.job = name, .triage = "open", .only_real = true, .limit = MOST_FINDINGS};
	int64_t job = page_find_job(page, name, error);
	g_autoptr(json_t) reports = job ? page_load_reports(page, &open, error) : NULL;

	if (!reports)
		return NULL;

	const Job *file = page_job(page, job);
	g_autoptr(json_t) overview = overview_load(page->store, page->state);
	return json_pack(
		"{s:O?, s:o, s:o, s:o, s:O, s:o, s:o}", "job",
		overview_find(overview, "jobs", "name", json_text(name)), "target",
		json_text(file ? file->target : NULL), "flags",
		json_text(file ? file->flags : NULL), "benchmarks", load_benchmarks(page, job),
		"regressions", json_object_get(reports, "regressions"), "hunts",
		store_list_hunts(page->store, job, MOST_HUNTS), "commits",
		store_history_points(page->store, &(HistoryWindow){job, .limit = MOST_COMMITS}));
}

static void write_state(Page *page, const json_t *data)
{
	const json_t *job = json_object_get(data, "job");
	const char *target = json_get_text(data, "target"), *flags = json_get_text(data, "flags");

	html_add(page->out, "<div class=\"byline\">");
	if (target || flags)
		html_add(page->out, "<span class=\"code\">%s %s</span>", target ? target : "",
			 flags ? flags : "");
	if (json_get_text(job, "baseline")) {
		html_add(page->out, "<span>judged up to ");
		part_commit(page, json_get_text(job, "baseline"));
		html_add(page->out, "</span>");
	}
	if (json_get_integer(job, "looked_at")) {
		html_add(page->out, "<span>fetched ");
		part_age(page, job, "looked_at");
		html_add(page->out, "</span>");
	}
	overview_write_job_state(page, job);
	html_add(page->out, "</div>\n");
}

static void write_benchmarks(Page *page, const json_t *benchmarks)
{
	Grid grid = part_grid(page, "Benchmark|" TREND_HEADINGS "|?Measure");
	const json_t *benchmark;

	EACH (benchmark, benchmarks) {
		const json_t *trend = json_object_get(benchmark, "trend");
		const char *name = json_get_text(benchmark, "name");
		const char *board = json_get_text(trend, "board");
		const char *event = json_get_text(trend, "event");

		part_text_cell(&grid, "name", name,
			       page_url(page, "history", NULL, "job", page->argument, "benchmark",
					name, NULL));
		chart_trend_cells(&grid, trend);
		part_text_cell(&grid, "name note",
			       board ? page_format(page, "%s on %s", event, board) : event, NULL);
	}
	part_grid_end(&grid);
}

static void write_hunts(Page *page, const json_t *hunts)
{
	Grid grid = part_grid(page, "Hunt|?Kind|?Range|State|>Found|>?Builds|>?Runs|Started");
	const json_t *hunt;

	EACH (hunt, hunts) {
		const char *id = page_id(page, json_get_integer(hunt, "id"));

		part_text_cell(&grid, "text", page_format(page, "#%s", id),
			       page_url(page, "hunt", id, NULL));
		part_text_cell(&grid, "text", json_get_text(hunt, "kind"), NULL);
		part_cell(&grid, "text");
		part_range(page, hunt);
		part_cell(&grid, "text");
		part_state(page, json_get_text(hunt, "state"));
		part_count_cell(&grid, hunt, "findings");
		part_count_cell(&grid, hunt, "builds");
		part_count_cell(&grid, hunt, "runs");
		part_cell(&grid, "text");
		part_age(page, hunt, "started_at");
	}
	part_grid_end(&grid);
}

static void write_job(Page *page, const json_t *data)
{
	const char *name = page->argument;

	part_trail(page, NULL);
	part_title(page, name, NULL);
	write_state(page, data);
	part_heading(page, "Open findings", "All findings",
		     page_url(page, "findings", NULL, "job", name, NULL));
	part_reports(page, "No regression is open.");
	part_section(page, "Benchmarks", json_object_get(data, "benchmarks"), write_benchmarks);
	part_section(page, "Latest hunts", json_object_get(data, "hunts"), write_hunts);
	part_section(page, "Latest measured commits", json_object_get(data, "commits"),
		     part_commits);
}

const PageKind job_page = {"job", {"job", PARAMETER_TEXT}, .load = load_job, write_job};
