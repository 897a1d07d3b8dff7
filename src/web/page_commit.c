/* One commit: its findings, and what each job built and measured there. */
#include "report/phrase.h"
#include "store/browse.h"
#include "store/history.h"
#include "store/measured.h"
#include "web/files.h"
#include "web/parts.h"

enum { MOST_POINTS = 20, MOST_FINDINGS = 200 };

static json_t *kept_file(Page *page, const json_t *build, const char *key)
{
	const char *path = json_get_text(build, key);

	return json_text(files_have(page->state, path) ? path : NULL);
}

static json_t *load_runs(Page *page, const HistoryPlace *place)
{
	g_autoptr(json_t) costs = store_history_costs(page->store, place, NULL);
	json_t *runs = json_array();
	const json_t *cost;

	EACH (cost, costs)
		json_array_append_new(runs, json_pack("{s:O, s:O, s:O, s:O, s:O}", "board",
						      json_object_get(cost, "board"), "event",
						      json_object_get(cost, "event"), "outcome",
						      json_object_get(cost, "outcome"), "runs",
						      json_object_get(cost, "runs"), "mean",
						      json_object_get(cost, "mean")));
	return runs;
}

static json_t *load_benchmarks(Page *page, int64_t job, int64_t point)
{
	g_autoptr(json_t) all = store_list_benchmarks(page->store, job);
	json_t *measured = json_array();
	const json_t *benchmark;

	EACH (benchmark, all) {
		const HistoryPlace place = {json_get_integer(benchmark, "id"), point};
		g_autoptr(json_t) build = store_history_build(page->store, &place);
		g_autoptr(json_t) runs = load_runs(page, &place);

		json_object_set_new(build, "log", kept_file(page, build, "log"));
		json_object_set_new(build, "artifacts", kept_file(page, build, "artifacts"));
		if (build || json_array_size(runs))
			json_array_append_new(measured,
					      json_pack("{s:O, s:O?, s:O}", "name",
							json_object_get(benchmark, "name"), "build",
							build, "runs", runs));
	}
	return measured;
}

static json_t *load_point(Page *page, const json_t *point)
{
	int64_t id = json_get_integer(point, "id");
	int64_t job = store_find_job(page->store, json_get_text(point, "job"));
	g_autoptr(json_t) two = store_history_points(page->store, &(HistoryWindow){job, 0, id, 2});
	const char *component = json_get_text(json_array_get(two, 0), "component");

	return json_pack("{s:O, s:o?, s:O?, s:o, s:o}", "job", json_object_get(point, "job"),
			 "commits", json_loads(json_get_text(point, "commits"), 0, NULL),
			 "previous", json_object_get(json_array_get(two, 1), "commit"), "url",
			 json_text(component ? page_commit_url(page, job, component,
							       json_get_text(point, "sha"))
					     : NULL),
			 "benchmarks", load_benchmarks(page, job, id));
}

static json_t *load_commit(Page *page, GError **error)
{
	g_autoptr(json_t) commit = page_find_commit(page, page->argument, error);
	const ReportQuery query = {.commit = json_get_text(commit, "commit"),
				   .limit = MOST_FINDINGS};
	g_autoptr(json_t) reports = commit ? page_load_reports(page, &query, error) : NULL;

	if (!reports)
		return NULL;

	g_autoptr(json_t) points = store_points_at(page->store, &(MeasuredFilter){query.commit});
	json_t *measured = json_array();
	for (size_t i = json_array_size(points);
	     i-- > 0 && json_array_size(measured) < MOST_POINTS;)
		json_array_append_new(measured, load_point(page, json_array_get(points, i)));
	json_object_set_new(commit, "measured", measured);
	json_object_set(commit, "regressions", json_object_get(reports, "regressions"));
	json_object_set(commit, "improvements", json_object_get(reports, "improvements"));
	return g_steal_pointer(&commit);
}

static void write_runs(Page *page, const json_t *runs)
{
	const json_t *run;

	EACH (run, runs) {
		const char *outcome = json_get_text(run, "outcome");
		const char *event = json_get_text(run, "event");

		html_add(page->out, "<div>");
		if (g_str_equal(outcome, "ok") && event)
			html_add(page->out, "%s %s ",
				 part_amount(page, json_get_number(run, "mean"), event, 4), event);
		else
			part_state(page, outcome);
		html_add(page->out, "<span class=\"note\">on %s, %s</span></div>",
			 json_get_text(run, "board"),
			 page_keep(page, format_count(json_get_integer(run, "runs"), "run")));
	}
}

static void write_benchmark(Grid *grid, const char *job, const json_t *benchmark)
{
	static const char *const files[] = {"log", "artifacts"};
	const json_t *build = json_object_get(benchmark, "build");
	const char *name = json_get_text(benchmark, "name");
	Page *page = grid->page;

	part_text_cell(grid, "name", name,
		       page_url(page, "history", NULL, "job", job, "benchmark", name, NULL));
	part_cell(grid, "name");
	part_state(page, json_is_object(build) ? json_get_text(build, "outcome") : "imported");
	for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
		if (json_get_text(build, files[i]))
			html_add(page->out, "<a href=\"%s\">%s</a> ",
				 page_url(page, "file", json_get_text(build, files[i]), NULL),
				 files[i]);
	part_remark(page, json_get_text(build, "reason"));
	part_count_cell(grid, build, "code_size");
	part_cell(grid, "prose");
	write_runs(page, json_object_get(benchmark, "runs"));
}

static void write_point(Page *page, const json_t *point, const char *commit)
{
	const char *job = json_get_text(point, "job"), *previous = json_get_text(point, "previous");
	json_t *commits = json_object_get(point, "commits"), *other;
	const json_t *benchmark;
	const char *component;

	part_heading(page, page_format(page, "Measured in %s", job), "Compare with the one before",
		     previous ? page_url(page, "compare", NULL, "before", previous, "after", commit,
					 "job", job, NULL)
			      : NULL);
	json_object_foreach (commits, component, other)
		if (g_strcmp0(json_string_value(other), commit) != 0)
			part_remark(page, page_format(page, "with %s at %.*s", component,
						      REPORT_SHORT_ID, json_string_value(other)));

	Grid grid = part_grid(page, "Benchmark|Build|>?Code bytes|Mean of a pass");
	EACH (benchmark, json_object_get(point, "benchmarks"))
		write_benchmark(&grid, job, benchmark);
	part_grid_end(&grid);
}

static void write_commit(Page *page, const json_t *data)
{
	const json_t *measured = json_object_get(data, "measured"), *point;
	const char *commit = json_get_text(data, "commit"),
		   *subject = json_get_text(data, "subject");
	const char *url = json_get_text(json_array_get(measured, 0), "url");

	part_trail(page, NULL);
	part_title(page, *subject ? subject : commit, NULL);
	html_add(page->out, "<div class=\"byline\"><span class=\"code\">");
	html_link(page->out, url, commit);
	html_add(page->out, "</span><span>%s</span><span>%s</span></div>\n",
		 json_get_text(data, "author"),
		 part_date(page, json_get_integer(data, "committed_at")));
	part_heading(page, "Findings", NULL, NULL);
	part_reports(page, "No finding names this commit.");
	EACH (point, measured)
		write_point(page, point, commit);
	if (json_array_size(measured) == 0)
		part_remark(page, "It lies in the range of a hunt, which had no need to build it.");
}

const PageKind commit_page = {
	"commit", {"commit", PARAMETER_COMMIT}, .load = load_commit, write_commit};
