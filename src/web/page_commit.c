/* One commit: its findings, and what each job built and measured there. */
#include "render/number.h"
#include "report/quantity.h"
#include "store/history.h"
#include "store/measured.h"
#include "store/names.h"
#include "web/cards.h"
#include "web/files.h"
#include "web/history.h"
#include "web/parts.h"

enum { MOST_POINTS = 20, MOST_VALUES = 6, LOOKED_BACK = 20 };

typedef struct {
	const char *name;
	HistoryBuild *build; /* NULL for imported runs */
	HistoryCost *costs, *values;
	size_t cost_count, value_count;
} BenchmarkView;

typedef struct {
	const char *job, *previous, *url;
	json_t *commits;
	BenchmarkView *benchmarks;
	size_t benchmark_count;
} PointView;

typedef struct {
	const CommitRow *commit;
	PointView points[MOST_POINTS]; /* newest first */
	size_t point_count;
} CommitView;

static BenchmarkView load_benchmark(Page *page, const NamedRow *benchmark, int64_t point)
{
	const HistoryPlace place = {benchmark->id, point};
	HistoryBuild *build = store_history_build(page->store, page->arena, &place);
	BenchmarkView view = {benchmark->name, build};

	view.costs = store_history_costs(page->store, page->arena, &place, NULL, &view.cost_count);
	view.values =
		store_history_values(page->store, page->arena, &place, NULL, &view.value_count);
	if (build && !files_have(page->state, build->log))
		build->log = NULL;
	if (build && !files_have(page->state, build->artifacts))
		build->artifacts = NULL;
	return view;
}

static PointView load_point(Page *page, const MeasuredPoint *point)
{
	int64_t job = store_find_job(page->store, point->job);
	size_t known, count;
	const HistoryPoint *points = store_history_points(
		page->store, page->arena, &(HistoryWindow){job, 0, point->id, LOOKED_BACK}, &known);
	const NamedRow *benchmarks = store_list_benchmarks(page->store, page->arena, job, &count);
	PointView view = {
		.job = point->job,
		.url = known ? page_commit_url(page, job, points->component, point->sha) : NULL,
		.commits = point->commits,
		.benchmarks = arena_array(page->arena, BenchmarkView, count),
	};

	for (size_t i = 1; i < known && !view.previous; i++)
		if (history_leads_to(&points[i], points))
			view.previous = points[i].commit;
	for (size_t i = 0; i < count; i++) {
		BenchmarkView benchmark = load_benchmark(page, &benchmarks[i], point->id);

		if (benchmark.build || benchmark.cost_count)
			view.benchmarks[view.benchmark_count++] = benchmark;
	}
	return view;
}

static const void *load_commit(Page *page, GError **error)
{
	CommitView *view = arena_array(page->arena, CommitView, 0);
	const CommitRow *commit = page_find_commit(page, page->argument, error);
	const ReportQuery query = {.commit = commit ? commit->commit : NULL};
	size_t count;

	if (!commit || !page_load_reports(page, &query, error))
		return NULL;

	const MeasuredPoint *points =
		store_points_at(page->store, page->arena, &(MeasuredFilter){query.commit}, &count);
	view->commit = commit;
	while (count > 0 && view->point_count < MOST_POINTS)
		view->points[view->point_count++] = load_point(page, &points[--count]);
	return view;
}

/* As much of a HistoryCost as this page gives. */
typedef HistoryCost RunsView;
RECORD_DEFINE(RunsView, FIELDS(RunsView, board, event, runs, mean),
	      FIELD_WORD(RunsView, outcome, outcome_names));
RECORD_DEFINE(PointView, FIELDS(PointView, job, commits, previous, url));

static json_t *benchmark_to_json(const BenchmarkView *view)
{
	return json_pack("{s:s, s:o?, s:o}", "name", view->name, "build",
			 view->build ? record_to_json(RECORD(HistoryBuild), view->build) : NULL,
			 "runs", records_to_json(RECORD(RunsView), view->costs, view->cost_count));
}

static json_t *view_to_json(Page *page, const void *data)
{
	const CommitView *view = data;
	json_t *document = record_to_json(RECORD(CommitRow), view->commit);
	json_t *points = records_to_json(RECORD(PointView), view->points, view->point_count);

	for (size_t p = 0; p < view->point_count; p++) {
		json_t *benchmarks = json_array();

		for (size_t i = 0; i < view->points[p].benchmark_count; i++)
			json_array_append_new(benchmarks,
					      benchmark_to_json(&view->points[p].benchmarks[i]));
		json_object_set_new(json_array_get(points, p), "benchmarks", benchmarks);
	}
	json_object_set_new(document, "measured", points);
	json_object_set_new(document, "regressions", page_findings_to_json(page, "regressions"));
	json_object_set_new(document, "improvements", page_findings_to_json(page, "improvements"));
	return document;
}

static void write_cost(Page *page, const HistoryCost *cost)
{
	html_add(page->out, "<div>");
	if (cost->outcome == SEARCH_RAN && cost->event)
		html_add(page->out, "%s %s ", part_amount(page, cost->mean, cost->event, 4),
			 cost->event);
	else
		part_state(page, outcome_names[cost->outcome]);
	html_add(page->out, "<span class=\"note\">on %s, %s</span></div>", cost->board,
		 page_keep(page, format_count(cost->runs, "run")));
}

static void write_values(Page *page, const HistoryCost *values, size_t count)
{
	for (size_t i = 0; i < MIN(count, MOST_VALUES); i++) {
		const Quantity *quantity = &values[i].quantity;

		if (metric_find(quantity->metric))
			html_add(page->out, "<div>%s %s%s <span class=\"note\">on %s</span></div>",
				 page_keep(page, quantity_format(quantity, values[i].mean)),
				 page_keep(page, quantity_name(quantity)), quantity_basis(quantity),
				 values[i].board);
	}
	if (count > MOST_VALUES)
		part_remark(page, "The benchmark's history has more.");
}

static void write_file(Page *page, const char *label, const char *path)
{
	if (path)
		html_add(page->out, "<a href=\"%s\">%s</a> ", page_url(page, "file", path, NULL),
			 label);
}

static void write_benchmark(Grid *grid, const char *job, const BenchmarkView *view)
{
	const HistoryBuild *build = view->build ? view->build : &(HistoryBuild){"imported"};
	Page *page = grid->page;

	part_text_cell(grid, "name", view->name,
		       page_url(page, "history", NULL, "job", job, "benchmark", view->name, NULL));
	part_cell(grid, "name");
	part_state(page, build->outcome);
	write_file(page, "log", build->log);
	write_file(page, "artifacts", build->artifacts);
	part_remark(page, build->reason);
	part_count_cell(grid, build->code_size);
	part_cell(grid, "prose");
	for (size_t i = 0; i < view->cost_count; i++)
		write_cost(page, &view->costs[i]);
	write_values(page, view->values, view->value_count);
}

static void write_point(Page *page, const PointView *point, const char *commit)
{
	const char *component;
	json_t *other;

	part_heading(page, page_format(page, "Measured in %s", point->job),
		     "Compare with the one before",
		     point->previous ? page_url(page, "compare", NULL, "before", point->previous,
						"after", commit, "job", point->job, NULL)
				     : NULL);
	json_object_foreach (point->commits, component, other)
		if (g_strcmp0(json_string_value(other), commit) != 0)
			part_remark(page, page_format(page, "with %s at %.*s", component,
						      REPORT_SHORT_ID, json_string_value(other)));

	Grid grid = part_grid(page, "Benchmark|Build|>?Code bytes|Mean of a pass");
	for (size_t i = 0; i < point->benchmark_count; i++)
		write_benchmark(&grid, point->job, &point->benchmarks[i]);
	part_grid_end(&grid);
}

static void write_commit(Page *page, const void *data)
{
	const CommitView *view = data;
	const CommitRow *row = view->commit;

	part_trail(page, NULL);
	part_title(page, *row->subject ? row->subject : row->commit, NULL);
	html_add(page->out, "<div class=\"byline\"><span class=\"code\">");
	html_link(page->out, view->points[0].url, row->commit);
	html_add(page->out, "</span><span>%s</span><span>%s</span></div>\n", row->author,
		 part_date(page, row->committed_at));
	part_heading(page, "Findings", NULL, NULL);
	cards_write(page, "No finding names this commit.");
	for (size_t i = 0; i < view->point_count; i++)
		write_point(page, &view->points[i], row->commit);
	if (view->point_count == 0)
		part_remark(page, "It lies in the range of a hunt, which had no need to build it.");
}

const PageKind commit_page = {
	"commit", {"commit", PARAMETER_COMMIT}, .load = load_commit, write_commit, view_to_json};
