/* A benchmark or one of its functions over commits. */
#include "store/names.h"
#include "sys/text.h"
#include "web/chart.h"
#include "web/trend.h"

#include <math.h>

enum { USUAL_LIMIT = 60, MOST_COMMITS = 500, MOST_CHARTS = 4, MOST_FUNCTIONS = 15 };
enum { MOST_VALUE_CHARTS = 8, EARLIER_COMMITS = 10, LONGEST_BUTTON = 60 };

static bool read_query(Page *page, HistoryQuery *query, GError **error)
{
	HistoryWindow *window = &query->window;

	*query = (HistoryQuery){{page_find_job(page, page_text(page, "job"), error),
				 .until = page_number(page, "until", 0),
				 .limit = page_number(page, "limit", USUAL_LIMIT)},
				page_text(page, "function"),
				page_text(page, "board"),
				page_text(page, "score")};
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
	if (query->function && query->score)
		return page_refuse(
			error, HTTP_BAD_REQUEST,
			"A score is of a whole benchmark, so it goes with no \"function\".");
	return page_check_board(page, query->board, error);
}

typedef struct {
	const History *history;
	const History *earlier; /* a few commits before it, for the steps of its oldest; or NULL */
	int64_t newer;
	const HotFunction *functions;
	Trend trends[MOST_FUNCTIONS];
	size_t function_count;
} HistoryView;

/* Those of the newest run behind the first chart. */
static void load_functions(Page *page, HistoryQuery query, HistoryView *view)
{
	const History *history = view->history;
	int64_t run = 0;

	query.board = history->series_count ? history->series->board : NULL;
	query.window.limit = MIN(query.window.limit, TREND_COMMITS);
	for (size_t i = history->commit_count; i-- > 0 && !run;)
		run = store_history_newest_run(
			page->store, &(HistoryPlace){query.window.benchmark,
						     history->commits[i].at.point, query.board});
	view->functions = store_history_hottest(page->store, page->arena, run, MOST_FUNCTIONS,
						&view->function_count);
	for (size_t i = 0; i < view->function_count; i++) {
		query.function = view->functions[i].name;
		view->trends[i] = trend_load(page, &query, NULL);
	}
}

static const void *load_history(Page *page, GError **error)
{
	HistoryView *view = arena_array(page->arena, HistoryView, 0);
	HistoryQuery query;

	if (!read_query(page, &query, error))
		return NULL;
	view->history = history_load(page, &query);
	view->newer = query.window.until ? store_history_later(page->store, &query.window) : 0;
	if (!query.function)
		load_functions(page, query, view);
	query.window.until = view->history->older;
	query.window.limit = EARLIER_COMMITS;
	view->earlier = query.window.until ? history_load(page, &query) : NULL;
	return view;
}

static json_t *view_to_json(Page *page, const void *data)
{
	const HistoryView *view = data;
	json_t *document = history_to_json(view->history);
	g_autoptr(json_t) functions =
		records_to_json(RECORD(HotFunction), view->functions, view->function_count);

	for (size_t i = 0; i < view->function_count; i++)
		json_object_set_new(json_array_get(functions, i), "trend",
				    trend_to_json(&view->trends[i]));
	json_object_update_new(document,
			       json_pack("{s:s, s:s, s:s?, s:o}", "job", page_text(page, "job"),
					 "benchmark", page_text(page, "benchmark"), "function",
					 page_text(page, "function"), "newer",
					 view->newer ? json_integer(view->newer) : json_null()));
	if (!page_text(page, "function"))
		json_object_set(document, "functions", functions);
	return document;
}

static void write_score_buttons(Page *page, const History *history)
{
	const char *previous = NULL;

	if (page_text(page, "score")) {
		part_button(page, "All metrics", page_url_with(page, "score", NULL, NULL));
		return;
	}
	for (size_t i = MOST_VALUE_CHARTS; i < history->value_series_count; i++) {
		const char *score = history->value_series[i].quantity.score;

		if (score && g_strcmp0(score, previous) != 0)
			part_button(page, page_keep(page, text_clean_line(score, LONGEST_BUTTON)),
				    page_url_with(page, "score", score, NULL));
		previous = score;
	}
}

static void write_width_buttons(Page *page, const History *history)
{
	static const int64_t limits[] = {20, USUAL_LIMIT, 200, MOST_COMMITS};
	int64_t shown = (int64_t)history->commit_count;

	for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
		if (limits[i] == shown || (limits[i] > shown && !history->older))
			continue;
		part_button(page, page_format(page, "%" G_GINT64_FORMAT " commits", limits[i]),
			    page_url_with(page, "limit", page_id(page, limits[i]), NULL));
	}
}

static void write_charts(Page *page, const History *history)
{
	size_t shown = page_text(page, "score") ? 0 : history->series_count;

	for (size_t i = 0; i < shown; i++)
		if (i < MOST_CHARTS || !history->series[i].board)
			chart_history(page, page_text(page, "job"), history, &history->series[i]);
	for (size_t i = 0; i < MIN(history->value_series_count, MOST_VALUE_CHARTS); i++)
		chart_history(page, page_text(page, "job"), history, &history->value_series[i]);
	if (shown || history->value_series_count)
		chart_legend(page);
	else
		part_empty(page, "Nothing was measured at these commits.");
}

static void write_buttons(Page *page, const History *history, int64_t newer)
{
	html_add(page->out, "<p class=\"buttons\">");
	if (history->older)
		part_button(page, "Older",
			    page_url_with(page, "until", page_id(page, history->older), NULL));
	if (page_text(page, "until"))
		part_button(page, "Newer",
			    page_url_with(page, "until", page_id(page, newer), NULL));
	write_width_buttons(page, history);
	if (page_text(page, "board"))
		part_button(page, "All boards", page_url_with(page, "board", NULL, NULL));
	for (size_t i = MOST_CHARTS; i < history->series_count; i++) {
		const char *board = history->series[i].board;

		if (board)
			part_button(page, board, page_url_with(page, "board", board, NULL));
	}
	write_score_buttons(page, history);
	html_add(page->out, "</p>\n");
}

static void write_functions(Page *page, const HistoryView *view)
{
	Grid grid = part_section(page, "Hottest functions",
				 "Function|>?Share|" TREND_HEADINGS "|?Object");
	g_autoptr(ShortNames) names = short_names_new(SHORTEN_NAMES);

	for (size_t i = 0; i < view->function_count; i++)
		short_names_add(names, view->functions[i].name);
	for (size_t i = 0; i < view->function_count; i++) {
		const HotFunction *function = &view->functions[i];

		part_name_cell(
			&grid, names, function->name,
			page_url_with(page, "function", function->name, "score", NULL, NULL));
		part_text_cell(&grid, "text", page_format(page, "%.1f%%", 100 * function->share),
			       NULL);
		trend_write_cells(&grid, &view->trends[i]);
		part_text_cell(&grid, "name note", function->object, NULL);
	}
	part_grid_end(&grid);
}

static void write_marks(Page *page, const HistoryCommit *commit)
{
	html_add(page->out, " ");
	if (commit->at.is_merged)
		part_state(page, "merged branch");
	if (commit->failure)
		part_state(page, commit->failure);
	if (!commit->finding_count)
		return;
	html_add(page->out, "<a href=\"%s\">",
		 page_url(page, "finding", commit->findings->commit, "job", page_text(page, "job"),
			  NULL));
	part_state(page, status_names[commit->findings->status]);
	html_add(page->out, "</a>");
}

/* In the first series; NaN where that has no value. */
static double mean_at(const History *history, size_t index)
{
	const HistoryValue *value = history->series_count ? &history->series->values[index] : NULL;

	return value && value->is_set ? value->cost.mean : NAN;
}

/* The nearest commit before `end` that leads to the point and has a value; and that value. */
static const HistoryPoint *find_base(const History *history, const HistorySeries *series,
				     size_t end, const HistoryPoint *point, double *mean)
{
	while (series && end-- > 0) {
		if (series->values[end].is_set &&
		    history_leads_to(&history->commits[end].at, point)) {
			*mean = series->values[end].cost.mean;
			return &history->commits[end].at;
		}
	}
	return NULL;
}

static void write_step(Grid *grid, const HistoryView *view, size_t index)
{
	Page *page = grid->page;
	const History *history = view->history, *earlier = view->earlier;
	const HistorySeries *series = history->series_count ? history->series : NULL;
	const HistoryPoint *point = &history->commits[index].at;
	double now = mean_at(history, index), then = NAN;
	const HistoryPoint *base = find_base(history, series, index, point, &then);

	if (!base && series && earlier)
		base = find_base(earlier, history_same_series(earlier, series),
				 earlier->commit_count, point, &then);
	if (!base || isnan(now)) {
		part_cell(grid, "text");
		return;
	}
	part_text_cell(grid, "text",
		       then == 0 && now > 0 ? "new" : part_percent(page, now / then - 1),
		       page_url(page, "compare", NULL, "before", base->commit, "after",
				point->commit, "job", page_text(page, "job"), "benchmark",
				page_text(page, "benchmark"), NULL));
}

static void write_commits(Page *page, const HistoryView *view)
{
	const History *history = view->history;
	const HistorySeries *series = history->series;
	const char *board = history->series_count ? series->board : NULL;
	Grid grid =
		part_section(page, board ? page_format(page, "Commits, on %s", board) : "Commits",
			     "Commit|Subject|>?Runs|>?Mean|>Step");

	for (size_t i = history->commit_count; i-- > 0;) {
		const HistoryCommit *commit = &history->commits[i];
		unsigned runs = board ? series->values[i].cost.runs : 0;
		double mean = mean_at(history, i);

		part_cell(&grid, "text");
		part_commit(page, commit->at.commit);
		part_text_cell(&grid, "prose", commit->at.subject, NULL);
		write_marks(page, commit);
		part_count_cell(&grid, (OptionalInt){runs, runs > 0});
		part_text_cell(&grid, "text",
			       isnan(mean) ? NULL : part_amount(page, mean, series->event, 4),
			       NULL);
		write_step(&grid, view, i);
	}
	part_grid_end(&grid);
}

static void write_history(Page *page, const void *data)
{
	const HistoryView *view = data;
	const char *job = page_text(page, "job"), *benchmark = page_text(page, "benchmark");
	const char *function = page_text(page, "function");
	g_autofree char *shown = name_shorten(function);

	part_trail(page, job, page_url(page, "job", job, NULL), function ? benchmark : NULL,
		   page_url_with(page, "function", NULL, NULL), NULL);
	part_title(page, function ? shown : benchmark,
		   page_format(page, "%s%s of job %s, over the commits that were measured",
			       function ? "Self cost in benchmark " : "A benchmark",
			       function ? benchmark : "", job));
	if (g_strcmp0(shown, function) != 0)
		html_add(page->out,
			 "<details><summary>Whole name</summary><p "
			 "class=\"code\">%s</p></details>\n",
			 function);
	write_charts(page, view->history);
	write_buttons(page, view->history, view->newer);
	write_functions(page, view);
	write_commits(page, view);
}

const PageKind history_page = {
	"history",
	.parameters = {{"job", PARAMETER_TEXT, .required = true},
		       {"benchmark", PARAMETER_TEXT, .required = true},
		       {"function", PARAMETER_TEXT},
		       {"board", PARAMETER_TEXT},
		       {"score", PARAMETER_TEXT},
		       {"until", PARAMETER_NUMBER},
		       {"limit", PARAMETER_NUMBER, .most = MOST_COMMITS}},
	load_history,
	write_history,
	view_to_json,
};
