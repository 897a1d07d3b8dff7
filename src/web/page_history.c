/* A benchmark or one of its functions over commits. */
#include "store/browse.h"
#include "web/chart.h"
#include "web/history.h"

#include <math.h>

enum { USUAL_LIMIT = 60, MOST_COMMITS = 500, MOST_CHARTS = 4, MOST_FUNCTIONS = 15 };

static bool read_query(Page *page, HistoryQuery *query, GError **error)
{
	HistoryWindow *window = &query->window;

	*query = (HistoryQuery){{page_find_job(page, page_text(page, "job"), error),
				 .until = page_number(page, "until", 0),
				 .limit = page_number(page, "limit", USUAL_LIMIT)},
				page_text(page, "function"),
				page_text(page, "board")};
	if (window->job)
		window->benchmark =
			page_find_benchmark(page, window->job, page_text(page, "benchmark"), error);
	if (!window->benchmark)
		return false;
	if (query->function && !store_has_function(page->store, window->benchmark, query->function))
		return page_refuse(error, HTTP_NOT_FOUND, "No run has sampled a function \"%s\".",
				   query->function);
	if (window->until && !store_has_point(page->store, window->job, window->until))
		return page_refuse(error, HTTP_NOT_FOUND, "\"until\" is no place in this history.");
	return page_check_board(page, query->board, error);
}

/* The newest run behind the first chart, or 0. */
static int64_t find_newest_run(Page *page, const HistoryQuery *query, const json_t *commits)
{
	int64_t run = 0;

	for (size_t i = json_array_size(commits); i-- > 0 && !run;) {
		const HistoryPlace place = {query->window.benchmark,
					    json_get_integer(json_array_get(commits, i), "point"),
					    query->board};
		g_autoptr(json_t) runs = store_history_runs(page->store, &place);

		run = json_get_integer(json_array_get(runs, 0), "id");
	}
	return run;
}

static json_t *load_functions(Page *page, HistoryQuery query, const json_t *history)
{
	json_t *functions = json_array();

	query.board = json_get_text(json_array_get(json_object_get(history, "series"), 0), "board");
	query.window.limit = MIN(query.window.limit, TREND_COMMITS);

	int64_t run = find_newest_run(page, &query, json_object_get(history, "commits"));
	g_autoptr(Query) counts = store_history_counts(page->store, run, MOST_FUNCTIONS);
	while (query_next(counts)) {
		query.function = query_text(counts, RUN_FUNCTION);
		json_array_append_new(functions,
				      json_pack("{s:o, s:o, s:o, s:o}", "name",
						json_text(query.function), "object",
						json_text(query_text(counts, RUN_OBJECT)), "share",
						json_finite(query_real(counts, RUN_SHARE)), "trend",
						history_trend(page, &query)));
	}
	return functions;
}

static json_t *load_history(Page *page, GError **error)
{
	HistoryQuery query;

	if (!read_query(page, &query, error))
		return NULL;

	json_t *history = history_load(page, &query);
	int64_t newer = query.window.until ? store_history_later(page->store, &query.window) : 0;
	json_object_update_new(history,
			       json_pack("{s:s, s:s, s:s?, s:o}", "job", page_text(page, "job"),
					 "benchmark", page_text(page, "benchmark"), "function",
					 query.function, "newer",
					 newer ? json_integer(newer) : json_null()));
	if (!query.function)
		json_object_set_new(history, "functions", load_functions(page, query, history));
	return history;
}

static const char *history_url(Page *page, const char *function, const char *board, int64_t until)
{
	return page_url(page, "history", NULL, "job", page_text(page, "job"), "benchmark",
			page_text(page, "benchmark"), "function", function, "board", board, "limit",
			page_text(page, "limit"), "until", page_id(page, until), NULL);
}

static void write_charts(Page *page, const json_t *history)
{
	const json_t *all = json_object_get(history, "series"), *series;

	EACH (series, all)
		if (series_index < MOST_CHARTS || !json_get_text(series, "board"))
			chart_history(page, history, series_index);
	if (json_array_size(all))
		chart_legend(page);
	else
		part_empty(page, "Nothing was measured at these commits.");
}

static void write_buttons(Page *page, const json_t *history)
{
	const char *function = page_text(page, "function"), *chosen = page_text(page, "board");
	int64_t older = json_get_integer(history, "older"), until = page_number(page, "until", 0);
	const json_t *series;

	html_add(page->out, "<p class=\"buttons\">");
	if (older)
		part_button(page, "Older", history_url(page, function, chosen, older));
	if (until)
		part_button(
			page, "Newer",
			history_url(page, function, chosen, json_get_integer(history, "newer")));
	if (chosen)
		part_button(page, "All boards", history_url(page, function, NULL, until));
	EACH (series, json_object_get(history, "series")) {
		const char *board = json_get_text(series, "board");

		if (series_index >= MOST_CHARTS && board)
			part_button(page, board, history_url(page, function, board, until));
	}
	html_add(page->out, "</p>\n");
}

static void write_functions(Page *page, const json_t *functions)
{
	Grid grid = part_grid(page, "Function|>?Share|" TREND_HEADINGS "|?Object");
	const json_t *function;

	EACH (function, functions) {
		const char *name = json_get_text(function, "name");

		part_text_cell(&grid, "name code", name,
			       history_url(page, name, page_text(page, "board"),
					   page_number(page, "until", 0)));
		part_text_cell(
			&grid, "text",
			page_format(page, "%.1f%%", 100 * json_get_number(function, "share")),
			NULL);
		chart_trend_cells(&grid, json_object_get(function, "trend"));
		part_text_cell(&grid, "name note", json_get_text(function, "object"), NULL);
	}
	part_grid_end(&grid);
}

static void write_marks(Page *page, const json_t *commit)
{
	const json_t *finding = json_array_get(json_object_get(commit, "findings"), 0);

	html_add(page->out, " ");
	if (json_get_text(commit, "failure"))
		part_state(page, json_get_text(commit, "failure"));
	if (!finding)
		return;
	html_add(page->out, "<a href=\"%s\">",
		 page_url(page, "finding", json_get_text(finding, "commit"), NULL));
	part_state(page, json_get_text(finding, "status"));
	html_add(page->out, "</a>");
}

/* Against the nearest older commit of the same series. */
static void write_step(Grid *grid, const json_t *commits, const json_t *values, size_t index)
{
	Page *page = grid->page;
	double now = json_get_number(json_array_get(values, index), "mean"), then = NAN;
	size_t older = index;

	while (older > 0 && isnan(then))
		then = json_get_number(json_array_get(values, --older), "mean");
	part_text_cell(
		grid, "text", isfinite(now / then) ? part_percent(page, now / then - 1) : NULL,
		page_url(page, "compare", NULL, "before",
			 json_get_text(json_array_get(commits, older), "commit"), "after",
			 json_get_text(json_array_get(commits, index), "commit"), "job",
			 page_text(page, "job"), "benchmark", page_text(page, "benchmark"), NULL));
}

static void write_commits(Page *page, const json_t *commits, const json_t *series)
{
	const json_t *values = json_object_get(series, "values");
	const char *board = json_get_text(series, "board"), *event = json_get_text(series, "event");

	part_heading(page, board ? page_format(page, "Commits, on %s", board) : "Commits", NULL,
		     NULL);

	Grid grid = part_grid(page, "Commit|Subject|>?Runs|>?Mean|>Step");
	for (size_t i = json_array_size(commits); i-- > 0;) {
		const json_t *commit = json_array_get(commits, i),
			     *value = json_array_get(values, i);
		double mean = json_get_number(value, "mean");

		part_cell(&grid, "text");
		part_commit(page, json_get_text(commit, "commit"));
		part_text_cell(&grid, "prose", json_get_text(commit, "subject"), NULL);
		write_marks(page, commit);
		part_count_cell(&grid, value, "runs");
		part_text_cell(&grid, "text",
			       isnan(mean) ? NULL : part_amount(page, mean, event, 4), NULL);
		write_step(&grid, commits, values, i);
	}
	part_grid_end(&grid);
}

static void write_history(Page *page, const json_t *history)
{
	const char *job = page_text(page, "job"), *benchmark = page_text(page, "benchmark");
	const char *function = page_text(page, "function");
	const json_t *commits = json_object_get(history, "commits");

	part_trail(page, job, page_url(page, "job", job, NULL), function ? benchmark : NULL,
		   history_url(page, NULL, page_text(page, "board"), page_number(page, "until", 0)),
		   NULL);
	part_title(page, function ? function : benchmark,
		   page_format(page, "%s%s of job %s, over the commits that were measured",
			       function ? "Self cost in benchmark " : "A benchmark",
			       function ? benchmark : "", job));
	write_charts(page, history);
	write_buttons(page, history);
	part_section(page, "Hottest functions", json_object_get(history, "functions"),
		     write_functions);
	if (json_array_size(commits))
		write_commits(page, commits, json_array_get(json_object_get(history, "series"), 0));
}

const PageKind history_page = {
	"history",
	.parameters = {{"job", PARAMETER_TEXT, .required = true},
		       {"benchmark", PARAMETER_TEXT, .required = true},
		       {"function", PARAMETER_TEXT},
		       {"board", PARAMETER_TEXT},
		       {"until", PARAMETER_NUMBER},
		       {"limit", PARAMETER_NUMBER, .most = MOST_COMMITS}},
	load_history,
	write_history,
};
