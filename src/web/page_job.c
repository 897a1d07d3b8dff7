/* One job: its benchmarks, open findings, hunts and measured commits. */
#include "report/overview.h"
#include "report/verdict.h"
#include "state/locks.h"
#include "store/names.h"
#include "sys/array.h"
#include "web/cards.h"
#include "web/overview.h"
#include "web/trend.h"

enum { MOST_CARDS = 10, MOST_HUNTS = 10, MOST_COMMITS = 10 };

typedef struct {
	const StatusJob *status;
	const char *target, *flags;
	NamedRow *benchmarks;
	Trend *trends;       /* one for each of those */
	ValueTrends *values; /* the same */
	ListedHunt *hunts, *tries;
	HistoryPoint *commits;
	size_t benchmark_count, hunt_count, try_count, commit_count;
} JobView;

RECORD_DEFINE(JobView, FIELDS(JobView, target, flags),
	      FIELD_LIST(JobView, hunts, hunt_count, ListedHunt),
	      FIELD_LIST(JobView, tries, try_count, ListedHunt),
	      FIELD_LIST(JobView, commits, commit_count, HistoryPoint));

static void load_lists(Page *page, int64_t job, JobView *view)
{
	const HistoryWindow latest = {job, .limit = MOST_COMMITS};

	view->benchmarks =
		store_list_benchmarks(page->store, page->arena, job, &view->benchmark_count);
	view->trends = arena_array(page->arena, Trend, view->benchmark_count);
	view->values = arena_array(page->arena, ValueTrends, view->benchmark_count);
	for (size_t i = 0; i < view->benchmark_count; i++) {
		const HistoryQuery query = {
			{.benchmark = view->benchmarks[i].id, .limit = TREND_COMMITS}};

		view->trends[i] = trend_load(page, &query, &view->values[i]);
	}
	view->hunts = store_list_hunts(page->store, page->arena, job, false, MOST_HUNTS,
				       &view->hunt_count);
	view->tries =
		store_list_hunts(page->store, page->arena, job, true, MOST_HUNTS, &view->try_count);
	view->commits =
		store_history_points(page->store, page->arena, &latest, &view->commit_count);
}

static const void *load_job(Page *page, GError **error)
{
	const char *name = page->argument;
	int64_t job = page_find_job(page, name, error);
	JobView *view = arena_array(page->arena, JobView, 0);

	if (!job || !cards_load_open(page, name, MOST_CARDS, error))
		return NULL;

	const Job *file = page_job(page, job);
	const Status *status = store_status(page->store, page->arena);
	for (size_t i = 0; i < status->job_count; i++)
		if (g_str_equal(status->jobs[i].name, name))
			view->status = &status->jobs[i];
	view->target = file ? file->target : NULL;
	view->flags = file ? file->flags : NULL;
	load_lists(page, job, view);
	return view->status ? view : page_refuse(error, HTTP_NOT_FOUND, "The job has no status.");
}

static json_t *view_to_json(Page *page, const void *data)
{
	const JobView *view = data;
	json_t *document = record_to_json(RECORD(JobView), view), *benchmarks = json_array();

	for (size_t i = 0; i < view->benchmark_count; i++)
		json_array_append_new(benchmarks,
				      json_pack("{s:s, s:o, s:o}", "name", view->benchmarks[i].name,
						"trend", trend_to_json(&view->trends[i]),
						"value_trends",
						value_trends_to_json(&view->values[i])));
	json_object_set_new(
		document, "job",
		overview_job_to_json(page, view->status, state_has_daemon(page->state)));
	json_object_set_new(document, "benchmarks", benchmarks);
	json_object_set_new(document, "regressions", page_findings_to_json(page, "regressions"));
	return document;
}

static void write_state(Page *page, const JobView *view)
{
	const StatusJob *job = view->status;

	html_add(page->out, "<div class=\"byline\">");
	if (view->target || view->flags)
		html_add(page->out, "<span class=\"code\">%s %s</span>",
			 view->target ? view->target : "", view->flags ? view->flags : "");
	if (job->baseline) {
		html_add(page->out, "<span>judged up to ");
		part_commit(page, job->baseline);
		html_add(page->out, "</span>");
	}
	if (job->looked_at.value) {
		html_add(page->out, "<span>fetched ");
		part_age(page, job->looked_at);
		html_add(page->out, "</span>");
	}
	overview_write_job_state(page, job, state_has_daemon(page->state));
	html_add(page->out, "</div>\n");
}

static void write_benchmarks(Page *page, const JobView *view)
{
	Grid grid = part_section(page, "Benchmarks", "Benchmark|" TREND_HEADINGS "|?Measure");

	for (size_t i = 0; i < view->benchmark_count; i++) {
		const Trend *trend = &view->trends[i];
		const char *name = view->benchmarks[i].name;

		part_text_cell(&grid, "name", name,
			       page_url(page, "history", NULL, "job", page->argument, "benchmark",
					name, NULL));
		trend_write_cells(&grid, trend);
		part_text_cell(&grid, "name note",
			       trend->board
				       ? page_format(page, "%s on %s", trend->event, trend->board)
				       : trend->event,
			       NULL);
	}
	part_grid_end(&grid);
}

static void write_values(Page *page, const JobView *view)
{
	Grid grid = part_section(page, "Elapsed time, memory and scores",
				 "Benchmark|Metric|" TREND_HEADINGS "|?Board");

	for (size_t i = 0; i < view->benchmark_count; i++) {
		for (size_t v = 0; v < view->values[i].count; v++) {
			const Trend *trend = &view->values[i].trends[v];
			const Quantity *quantity = &trend->quantity;
			const char *name = view->benchmarks[i].name;

			part_text_cell(&grid, "name", v ? NULL : name, NULL);
			part_quantity_cell(&grid, quantity,
					   page_url(page, "history", NULL, "job", page->argument,
						    "benchmark", name, "score", quantity->score,
						    NULL));
			trend_write_cells(&grid, trend);
			part_text_cell(&grid, "name note", trend->board, NULL);
		}
	}
	part_grid_end(&grid);
}

static void write_hunts(Page *page, const ListedHunt *hunts, size_t count)
{
	Grid grid = part_section(page, "Latest hunts",
				 "Hunt|?Kind|?Range|State|>Culprits|>?Builds|>?Runs|Started");

	for (const ListedHunt *hunt = hunts; hunt < ARRAY_END(hunts, count); hunt++) {
		const char *id = page_id(page, hunt->id);

		part_text_cell(&grid, "text", page_format(page, "#%s", id),
			       page_url(page, "hunt", id, NULL));
		part_text_cell(&grid, "text", hunt->kind, NULL);
		part_cell(&grid, "text");
		part_range(page, hunt->good, hunt->bad);
		part_cell(&grid, "text");
		part_state(page, hunt_state_names[hunt->state]);
		part_count_cell(&grid, hunt->culprits);
		part_count_cell(&grid, hunt->builds);
		part_count_cell(&grid, hunt->runs);
		part_age_cell(&grid, hunt->started_at);
	}
	part_grid_end(&grid);
}

static void write_tries(Page *page, const ListedHunt *tries, size_t count)
{
	Grid grid = part_section(page, "Latest tries and comparisons",
				 "Hunt|?Kind|Newer end|Verdict|>?Geomean|?Started");

	for (const ListedHunt *try = tries; try < ARRAY_END(tries, count); try++) {
		const char *id = page_id(page, try->id);
		const Reports *reports =
			try->state == HUNT_DONE
				? page_keep_reports(
					  page, reports_load(page->store, page->state,
							     &(ReportQuery){.hunt = try->id}, NULL))
				: NULL;

		part_text_cell(&grid, "text", page_format(page, "#%s", id),
			       page_url(page, "hunt", id, NULL));
		part_text_cell(&grid, "text", try->kind, NULL);
		part_text_cell(&grid, "prose", try->subject, NULL);
		if (try->pull_request.is_set)
			part_remark(page, page_format(page, "pull request %s",
						      page_id(page, try->pull_request.value)));
		part_cell(&grid, "text");
		part_state(page, reports ? verdict_name(reports_verdict(reports))
					 : hunt_state_names[try->state]);
		part_text_cell(
			&grid, "text",
			reports ? part_percent(
					  page,
					  overview_geomean(reports->hunts, 1, NULL).change.change)
				: NULL,
			NULL);
		part_age_cell(&grid, try->started_at);
	}
	part_grid_end(&grid);
}

static void write_commits(Page *page, const HistoryPoint *points, size_t count)
{
	Grid grid = part_section(page, "Latest measured commits", COMMIT_HEADINGS);

	for (const HistoryPoint *at = points; at < ARRAY_END(points, count); at++)
		part_commit_cells(
			&grid, &(CommitRow){at->commit, at->subject, at->author, at->committed_at});
	part_grid_end(&grid);
}

static void write_job(Page *page, const void *data)
{
	const JobView *view = data;
	const char *name = page->argument;

	part_trail(page, NULL);
	part_title(page, name, NULL);
	write_state(page, view);
	overview_write_unjudged(page, view->status);
	cards_write_open(page, name,
			 store_job_summary(page->store, page->arena, name).open_culprits.value,
			 MOST_CARDS);
	write_benchmarks(page, view);
	write_values(page, view);
	write_tries(page, view->tries, view->try_count);
	write_hunts(page, view->hunts, view->hunt_count);
	write_commits(page, view->commits, view->commit_count);
}

const PageKind job_page = {
	"job", {"job", PARAMETER_TEXT}, .load = load_job, write_job, view_to_json};
