/* Any two measured commits of a job, side by side. */
#include "render/diff.h"
#include "render/number.h"
#include "report/quantity.h"
#include "store/browse.h"
#include "store/history.h"
#include "store/measured.h"
#include "web/comparison.h"
#include "web/parts.h"

#include <math.h>

#define EACH(row, rows)                                                                            \
	for (size_t row##_index = 0; ((row) = json_array_get(rows, row##_index)); row##_index++)

enum { MOST_SUGGESTIONS = 100 };

/* The points at which the commit that a parameter names was measured, oldest first. */
static const MeasuredPoint *find_points(Page *page, const char *side, size_t *count, GError **error)
{
	const char *start = page_text(page, side), *job = page_text(page, "job");

	if (!start)
		return page_refuse(error, HTTP_BAD_REQUEST, "Give both \"before\" and \"after\".");
	if (!page_find_commit(page, start, error))
		return NULL;

	const MeasuredPoint *points =
		store_points_at(page->store, page->arena, &(MeasuredFilter){start, job}, count);
	if (*count == 0)
		return page_refuse(error, HTTP_NOT_FOUND, "Commit %s has not been measured%s.",
				   start, job ? " in that job" : "");
	return points;
}

static json_t *describe_side(const MeasuredPoint *point)
{
	return json_pack("{s:s, s:s, s:O?}", "commit", point->sha, "subject", point->subject,
			 "commits", point->commits);
}

static json_t *compare_points(Page *page, const MeasuredPoint *before, const MeasuredPoint *after,
			      GError **error)
{
	const char *job = after->job;
	const ComparisonQuery query = {store_find_job(page->store, job), before->id, after->id,
				       page_text(page, "benchmark"), page_text(page, "board")};

	if ((query.benchmark && !page_find_benchmark(page, query.job, query.benchmark, error)) ||
	    !page_check_board(page, query.board, error))
		return NULL;

	json_t *data = comparison_load(page, &query);
	json_object_update_new(data,
			       json_pack("{s:s, s:o, s:o}", "job", job, "before",
					 describe_side(before), "after", describe_side(after)));
	return data;
}

static json_t *compare_commits(Page *page, GError **error)
{
	const char *job = page_text(page, "job");

	if (job && !page_find_job(page, job, error))
		return NULL;
	if (!page_text(page, "before") && !page_text(page, "after"))
		return json_pack("{s:s?, s:n, s:n, s:[], s:[], s:[]}", "job", job, "before",
				 "after", "values", "benchmarks", "comparisons");

	size_t before_count = 0, after_count = 0;
	const MeasuredPoint *befores = find_points(page, "before", &before_count, error);
	const MeasuredPoint *afters =
		befores ? find_points(page, "after", &after_count, error) : NULL;
	if (!afters)
		return NULL;
	/* With other components elsewhere, a commit has several points: the newest is meant. */
	for (size_t a = after_count; a-- > 0;)
		for (size_t b = before_count; b-- > 0;)
			if (g_str_equal(befores[b].job, afters[a].job))
				return compare_points(page, &befores[b], &afters[a], error);
	return page_refuse(error, HTTP_NOT_FOUND, "No one job has measured both commits.");
}

static const void *load_compare(Page *page, GError **error)
{
	return arena_keep_json(page->arena, compare_commits(page, error));
}

static json_t *compare_to_json(G_GNUC_UNUSED Page *page, const void *view)
{
	return json_incref((json_t *)view);
}

static void write_suggestions(Page *page, const char *job)
{
	size_t count;
	const NamedRow *jobs = store_list_jobs(page->store, page->arena, &count);
	const HistoryWindow window = {job     ? store_find_job(page->store, job)
				      : count ? jobs->id
					      : 0,
				      .limit = MOST_SUGGESTIONS};
	const HistoryPoint *points =
		store_history_points(page->store, page->arena, &window, &count);

	html_add(page->out, "<datalist id=\"measured\">");
	for (size_t i = 0; i < count; i++)
		html_add(page->out, "<option value=\"%.12s\">%s</option>", points[i].commit,
			 points[i].subject);
	html_add(page->out, "</datalist>\n");
}

static void write_form(Page *page, const char *job)
{
	static const char *const sides[] = {"before", "after"};

	html_add(page->out, "<form class=\"fields\">");
	for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
		const char *commit = page_text(page, sides[i]);

		html_add(page->out,
			 "<label>%s<input class=\"code\" name=\"%s\" value=\"%s\" "
			 "list=\"measured\" "
			 "placeholder=\"commit id\" size=\"16\" required></label>\n",
			 sides[i], sides[i], commit ? commit : "");
	}
	part_select_job(page, "any", job);
	html_add(page->out, "<button>Compare</button></form>\n");
	write_suggestions(page, job);
}

static void write_sides(Page *page, const json_t *data)
{
	html_add(page->out, "<table class=\"facts\">");
	for (int i = 0; i < 2; i++) {
		const json_t *side = json_object_get(data, i ? "after" : "before");

		html_add(page->out, "<tr><th class=\"label\">%s</th><td class=\"prose\">",
			 i ? "After" : "Before");
		part_commit(page, json_get_text(side, "commit"));
		html_add(page->out, " %s</td></tr>\n", json_get_text(side, "subject"));
	}
	html_add(page->out, "</table>\n");
}

static const char *describe_result(const char *result)
{
	static const char *const texts[][2] = {
		{"identical", "The payloads are equal, so they cannot differ."},
		{"build_failed", "One side does not build."},
		{"not_run", "One side has no good run."},
		{"not_comparable",
		 "The two sides ran on different boards, or counted other events."},
		{"left_out", "Open it to compare its runs."},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		if (g_str_equal(texts[i][0], result))
			return texts[i][1];
	return "Compared below.";
}

static void write_benchmarks(Page *page, const json_t *benchmarks)
{
	Grid grid = part_section(page, "Benchmarks", "Benchmark|Runs|>?Code bytes|>Code size");
	const json_t *benchmark;

	EACH (benchmark, benchmarks) {
		const json_t *sizes = json_object_get(benchmark, "code_size");
		const char *name = json_get_text(benchmark, "name");
		double before = json_number_value(json_array_get(sizes, 0));
		double after = json_number_value(json_array_get(sizes, 1));
		bool sized = before > 0 && after > 0;

		part_text_cell(&grid, "name", name, page_url_with(page, "benchmark", name, NULL));
		part_text_cell(&grid, "prose", describe_result(json_get_text(benchmark, "result")),
			       NULL);
		part_text_cell(&grid, "text",
			       sized ? page_format(page, "%.0f \u2192 %.0f", before, after) : NULL,
			       NULL);
		part_text_cell(&grid, "text", part_percent(page, sized ? after / before - 1 : NAN),
			       NULL);
	}
	part_grid_end(&grid);
}

static double place_change(const json_t *change, double reach)
{
	return 50 + 47 * CLAMP(json_number_value(change) / reach, -1, 1);
}

/* A "change" and its "interval" against zero, on a scale from -reach to +reach. */
static void draw_interval(Page *page, const json_t *row, double reach)
{
	const json_t *interval = json_object_get(row, "interval");

	if (json_is_array(interval))
		html_add(page->out,
			 "<svg class=\"interval %s\" aria-hidden=\"true\">"
			 "<line class=\"rule\" x1=\"50%%\" x2=\"50%%\" y1=\"-8\" y2=\"26\"/>"
			 "<line class=\"span\" x1=\"%.1f%%\" x2=\"%.1f%%\" y1=\"9\" y2=\"9\"/>"
			 "<circle cx=\"%.1f%%\" cy=\"9\" r=\"3.5\"/></svg>",
			 json_get_text(row, "verdict"),
			 place_change(json_array_get(interval, 0), reach),
			 place_change(json_array_get(interval, 1), reach),
			 place_change(json_object_get(row, "change"), reach));
}

static void write_change(Grid *grid, const json_t *row, double reach)
{
	const json_t *interval = json_object_get(row, "interval");
	const char *verdict = json_get_text(row, "verdict");
	Page *page = grid->page;

	html_add(page->out, " ");
	if (!g_str_equal(verdict, "unproven"))
		part_state(page, verdict);
	for (int i = 0; i < 2; i++)
		part_text_cell(grid, "text",
			       page_keep(page, format_number(json_get_number(row, i ? "after"
										    : "before"))),
			       NULL);
	part_text_cell(grid, "text", part_percent(page, json_get_number(row, "change")), NULL);
	part_cell(grid, "text note");
	if (json_is_array(interval))
		html_add(page->out, "%s to %s",
			 part_percent(page, json_number_value(json_array_get(interval, 0))),
			 part_percent(page, json_number_value(json_array_get(interval, 1))));
	part_cell(grid, "text");
	draw_interval(page, row, reach);
}

static void write_comparison(Page *page, const char *job, const json_t *comparison)
{
	const json_t *functions = json_object_get(comparison, "functions"), *row;
	const json_t *runs = json_object_get(comparison, "runs");
	const char *benchmark = json_get_text(comparison, "benchmark");
	const char *event = json_get_text(comparison, "event");
	int before = (int)json_integer_value(json_array_get(runs, 0));
	int after = (int)json_integer_value(json_array_get(runs, 1));
	g_autoptr(ShortNames) names = short_names_new(SHORTEN_NAMES);
	double reach = 0.2;

	EACH (row, functions) {
		reach = fmax(reach, 1.3 * fabs(json_get_number(row, "change")));
		short_names_add(names, json_get_text(row, "name"));
	}
	part_heading(page,
		     page_format(page, "%s on %s", benchmark, json_get_text(comparison, "board")),
		     NULL, NULL);
	part_remark(
		page,
		page_format(page, "Samples%s in one pass; %s before and %d after. %s%s",
			    g_str_equal(event, "samples") ? "" : page_format(page, " of %s", event),
			    page_keep(page, format_count(before, "run")), after,
			    diff_describe_pairing(json_get_flag(comparison, "paired")),
			    before + after == 2 ? " One run a side proves little." : ""));

	Grid grid = part_grid(page, "Function|>?Before|>?After|>Change|>99% interval|?");
	part_text_cell(&grid, "name", "Whole benchmark",
		       page_url(page, "history", NULL, "job", job, "benchmark", benchmark, NULL));
	write_change(&grid, json_object_get(comparison, "total"), reach);
	EACH (row, functions) {
		const char *name = json_get_text(row, "name");

		part_name_cell(&grid, names, name,
			       page_url(page, "history", NULL, "job", job, "benchmark", benchmark,
					"function", name, NULL));
		write_change(&grid, row, reach);
	}
	part_grid_end(&grid);
}

static void write_top(Page *page, const char *job)
{
	part_title(page, "Compare two commits",
		   "From the runs that are stored. Only a hunt confirms a regression.");
	write_form(page, job);
}

static void write_refusal(Page *page, const char *message)
{
	part_trail(page, NULL);
	write_top(page, page_text(page, "job"));
	html_add(page->out, "<p class=\"warning\" role=\"alert\">%s</p>\n", message);
}

static void write_values(Page *page, const json_t *values)
{
	Grid grid = part_section(page, "Elapsed time, memory and scores",
				 "Benchmark|Metric|>?Before|>?After|>Change|?Board");
	const json_t *row;

	EACH (row, values) {
		const char *score = json_get_text(row, "score");
		const Quantity quantity = {score ? metric_score.name : json_get_text(row, "metric"),
					   score, json_get_text(row, "unit"),
					   g_str_equal(json_get_text(row, "better"), "higher"),
					   json_get_flag(row, "per_work")};
		double before = json_get_number(row, "before"),
		       after = json_get_number(row, "after");

		part_text_cell(&grid, "name", json_get_text(row, "benchmark"), NULL);
		part_quantity_cell(&grid, &quantity, NULL);
		part_text_cell(&grid, "text", page_keep(page, quantity_format(&quantity, before)),
			       NULL);
		part_text_cell(&grid, "text", page_keep(page, quantity_format(&quantity, after)),
			       NULL);
		part_text_cell(&grid, "text", part_percent(page, after / before - 1), NULL);
		part_text_cell(&grid, "name note", json_get_text(row, "board"), NULL);
	}
	part_grid_end(&grid);
	if (json_array_size(values))
		part_remark(page, "These are means of runs that need not have been made together.");
}

static void write_compare(Page *page, const void *view)
{
	const json_t *data = view;
	const char *job = json_get_text(data, "job");
	const json_t *comparison;

	part_trail(page, job, page_url(page, "job", job, NULL), NULL);
	write_top(page, job);
	if (!page_text(page, "before"))
		return;
	write_sides(page, data);
	write_benchmarks(page, json_object_get(data, "benchmarks"));
	write_values(page, json_object_get(data, "values"));
	EACH (comparison, json_object_get(data, "comparisons"))
		write_comparison(page, job, comparison);
}

const PageKind compare_page = {
	"compare",
	.parameters = {{"before", PARAMETER_COMMIT},
		       {"after", PARAMETER_COMMIT},
		       {"job", PARAMETER_TEXT},
		       {"benchmark", PARAMETER_TEXT},
		       {"board", PARAMETER_TEXT}},
	load_compare,
	write_compare,
	compare_to_json,
	write_refusal,
};
