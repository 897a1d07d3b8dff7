#include "web/chart.h"

#include "render/axis.h"
#include "report/quantity.h"
#include "store/names.h"
#include "sys/array.h"
#include "sys/text.h"

#include <math.h>

/* Heights are in pixels, and widths in hundredths of the figure. */
enum { TOP = 26, BOTTOM = 196, FAILURES = 209, LABELS = 232, HEIGHT = 254, MOST_LABELS = 6 };
enum { LONGEST_LABEL = 16 };

/* A path cannot be given in percentages, so it goes into a box that is stretched. */
#define STRETCHED "<svg viewBox=\"0 0 100 %d\" preserveAspectRatio=\"none\">"

typedef struct {
	Page *page;
	const HistoryCommit *commits;
	const HistoryValue *values;
	const HistorySeries *series;
	size_t count;
	Axis axis;
	bool has_marks;
	const char *job;
} Chart;

static const char *amount_of(const Chart *chart, double value, int digits)
{
	const HistorySeries *series = chart->series;

	if (series->quantity.metric)
		return page_keep(chart->page, quantity_format(&series->quantity, value));
	return part_amount(chart->page, value, series->event, digits);
}

static double x_of(const Chart *chart, size_t index)
{
	return 100 * ((double)index + 0.5) / (double)chart->count;
}

static double y_of(const Chart *chart, double value)
{
	return axis_place(chart->axis, value, BOTTOM, TOP);
}

/* The mean, or with a `side` of -1 or 1 an edge of the band that holds 19 runs in 20. */
static double level_of(const HistoryValue *value, int side)
{
	return value->cost.mean * MAX(0, 1 + 2 * side * value->noise);
}

static Axis fit_axis(const HistorySeries *series, size_t count)
{
	const HistoryValue *values = series->values;
	const Quantity *quantity = &series->quantity;
	double low = INFINITY, high = 0;

	for (const HistoryValue *value = values; value < ARRAY_END(values, count); value++) {
		if (value->is_set) {
			low = fmin(low, level_of(value, -1));
			high = fmax(high, level_of(value, 1));
		}
	}
	/* A flat line must look flat, not fill the figure with its noise. */
	double margin = fmax(fmax(high * 0.08, quantity->metric ? 0 : 1) - (high - low), 0) / 2;
	if (quantity->metric)
		return quantity_axis(quantity, fmax(low - margin, 0), high + margin, 0);
	return axis_around(fmax(low - margin, 0), high + margin, 0);
}

static void draw_axes(const Chart *chart)
{
	GString *out = chart->page->out;
	size_t labels = MIN(chart->count, MOST_LABELS);

	for (int i = 0; i <= axis_intervals(chart->axis); i++) {
		double value = chart->axis.low + i * chart->axis.step, y = y_of(chart, value);

		html_add(out,
			 "<line class=\"rule\" x2=\"100%%\" y1=\"%.1f\" y2=\"%.1f\"/>"
			 "<text x=\"-8\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
			 y, y, y + 4, amount_of(chart, value, 5));
	}
	for (size_t i = 0; i < labels; i++) {
		size_t index = labels > 1 ? i * (chart->count - 1) / (labels - 1) : 0;
		const HistoryCommit *commit = &chart->commits[index];
		double x = x_of(chart, index);
		bool is_at_edge = i == labels - 1 && x > 85;

		html_add(out,
			 "<g class=\"%s\" text-anchor=\"%s\"><text class=\"id\" x=\"%.2f%%\" "
			 "y=\"%d\">%.8s</text><text x=\"%.2f%%\" y=\"%d\">%s</text></g>\n",
			 i == 0 || i == labels - 1 ? "" : "wide", is_at_edge ? "end" : "middle",
			 is_at_edge ? 100 : x, LABELS, commit->at.commit, is_at_edge ? 100 : x,
			 LABELS + 15, part_date(chart->page, commit->at.committed_at));
	}
}

/* Beside a merged branch, the line stays where it was until the merge. */
static const HistoryValue *value_on_line(const Chart *chart, size_t index)
{
	if (!chart->values[index].is_set)
		return NULL;
	while (chart->commits[index].at.is_merged || !chart->values[index].is_set)
		if (index-- == 0)
			return NULL;
	return &chart->values[index];
}

/* The lower edge runs backwards, to close the band. */
static void trace(const Chart *chart, int side)
{
	for (size_t i = 0; i < chart->count; i++) {
		size_t index = side < 0 ? chart->count - 1 - i : i;
		const HistoryValue *value = value_on_line(chart, index);

		if (value)
			g_string_append_printf(chart->page->out, "%.2f,%.1f ", x_of(chart, index),
					       y_of(chart, level_of(value, side)));
	}
}

static void draw_line(const Chart *chart)
{
	GString *out = chart->page->out;

	html_add(out, STRETCHED "<polygon class=\"band\" points=\"", HEIGHT);
	trace(chart, 1);
	trace(chart, -1);
	html_add(out, "\"/><polyline class=\"line\" points=\"");
	trace(chart, 0);
	html_add(out, "\"/></svg>\n");
}

static void write_tip(const Chart *chart, const HistoryCommit *commit, const HistoryValue *value)
{
	Page *page = chart->page;
	const char *failure = commit->failure;

	html_add(page->out, "<title>%.12s %s", commit->at.commit,
		 page_keep(page, text_clean_line(commit->at.subject, 100)));
	if (value->is_set)
		html_add(page->out, "\n%s", amount_of(chart, level_of(value, 0), 4));
	if (value->cost.runs)
		html_add(page->out, ", runs: %u", value->cost.runs);
	if (failure)
		html_add(page->out, "\n%s",
			 page_keep(page, g_strdelimit(g_strdup(failure), "_", ' ')));
	for (size_t i = 0; commit->findings && i < commit->finding_count; i++) {
		const HistoryFinding *finding = &commit->findings[i];
		const char *function = finding->function ? finding->function : finding->score;

		if (!history_series_has(chart->series, finding))
			continue;
		html_add(page->out, "\n%s: %s %s", status_names[finding->status],
			 page_keep(page, name_shorten(function ? function : "benchmark")),
			 finding->is_new ? "new" : part_percent(page, finding->change));
	}
	html_add(page->out, "</title>");
}

static const HistoryFinding *finding_at(const Chart *chart, size_t index)
{
	const HistoryCommit *commit = &chart->commits[index];

	for (size_t i = 0; chart->has_marks && i < commit->finding_count; i++)
		if (history_series_has(chart->series, &commit->findings[i]))
			return &commit->findings[i];
	return NULL;
}

/* Without its scopes and its parameters. */
static const char *bare_name(Page *page, const char *function)
{
	g_autofree char *name = name_shorten(function);

	name[strcspn(name, "(")] = '\0';

	const char *scope = g_strrstr(name, "::");
	return page_keep(page, text_clean_line(scope ? scope + strlen("::") : name, LONGEST_LABEL));
}

/* A label stands to the left of its mark, where it needs an eighth of the width. */
static const char *label_finding(const Chart *chart, size_t index)
{
	const HistoryFinding *finding = finding_at(chart, index);
	const char *function = finding->function;
	/* Beside a line that falls, a change that is worse and above zero would only confuse. */
	double change = quantity_plain_change(&chart->series->quantity, finding->change);
	Page *page = chart->page;

	for (size_t back = 1; back <= chart->count / 8; back++)
		if (back > index || finding_at(chart, index - back))
			return "";
	return page_format(page, "%s %s", function ? bare_name(page, function) : "",
			   finding->is_new ? "new"
			   : change != 0   ? part_percent(page, change)
					   : "");
}

static void draw_finding(const Chart *chart, size_t index)
{
	SearchStatus status = finding_at(chart, index)->status;
	double x = x_of(chart, index);

	html_add(chart->page->out,
		 "<g class=\"mark %s\"><line x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"12\" y2=\"%d\"/>"
		 "<svg x=\"%.2f%%\"><path d=\"%s\"/>"
		 "<text class=\"wide\" x=\"-9\" y=\"13\" text-anchor=\"end\">%s</text></svg></g>",
		 status_names[status], x, x, BOTTOM, x,
		 status == SEARCH_IMPROVED ? "M-6 3h12l-6 11z" : "M-6 14h12l-6-11z",
		 label_finding(chart, index));
}

/* Its whole column is the link, so that it is easy to hit. */
static void draw_commit(const Chart *chart, size_t index)
{
	Page *page = chart->page;
	const HistoryCommit *commit = &chart->commits[index];
	const HistoryValue *value = &chart->values[index];
	const HistoryFinding *finding = finding_at(chart, index);
	double x = x_of(chart, index), width = 100.0 / (double)chart->count;

	html_add(page->out, "<a href=\"%s\">",
		 finding ? page_url(page, "finding", finding->commit, "job", chart->job, NULL)
			 : page_url(page, "commit", commit->at.commit, NULL));
	write_tip(chart, commit, value);
	html_add(page->out, "<rect class=\"column\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"%d\"/>",
		 x - width / 2, width, FAILURES + 8);
	if (finding)
		draw_finding(chart, index);
	if (value->is_set)
		html_add(page->out, "<circle class=\"%s%s\" cx=\"%.2f%%\" cy=\"%.1f\" r=\"%s\"/>",
			 history_is_shared(value) ? "point shared" : "point",
			 commit->at.is_merged ? " merged" : "", x, y_of(chart, level_of(value, 0)),
			 chart->count > 60 ? "2" : "3.5");
	if (commit->failure)
		html_add(page->out,
			 "<svg x=\"%.2f%%\" y=\"%d\"><path class=\"failure\" "
			 "d=\"M-4-4l8 8m0-8l-8 8\"/></svg>",
			 x, FAILURES);
	html_add(page->out, "</a>\n");
}

static void write_caption(Page *page, const HistorySeries *series)
{
	const Quantity *quantity = &series->quantity;
	const char *basis = quantity->is_per_work ? quantity_basis(quantity) : " in one pass";

	if (quantity->score)
		basis = quantity->higher_is_better ? " (higher is better)" : " (lower is better)";
	if (series->board)
		html_add(page->out, "<b>%s</b>%s, on <b>%s</b>",
			 quantity->metric ? page_keep(page, quantity_name(quantity))
					  : series->event,
			 basis, series->board);
	else
		html_add(page->out, "<b>Code size</b> in bytes");
}

void chart_history(Page *page, const char *job, const History *history, const HistorySeries *series)
{
	const Chart chart = {page, history->commits, series->values, series, history->commit_count,
			     fit_axis(series, history->commit_count),
			     /* Beside charts of runs, the findings are not about code size. */
			     series->board || series == history->series, job};

	html_add(page->out, "<figure class=\"chart sheet\"><figcaption>");
	write_caption(page, series);
	html_add(page->out, "</figcaption><div><svg width=\"100%%\" height=\"%d\">\n", HEIGHT);
	draw_axes(&chart);
	draw_line(&chart);
	for (size_t i = 0; i < chart.count; i++)
		draw_commit(&chart, i);
	html_add(page->out, "</svg></div></figure>\n");
}

void chart_legend(Page *page)
{
	static const char *const marks[][2] = {
		{"<circle class=\"point\" r=\"3.5\"/>", "mean of its runs"},
		{"<circle class=\"point shared\" r=\"3.5\"/>", "same payload as another commit"},
		{"<circle class=\"point merged\" r=\"3.5\"/>", "on a merged branch"},
		{"<path class=\"band\" d=\"M-7-5h14v10h-14z\"/>", "noise: 19 runs in 20"},
		{"<g class=\"mark confirmed\"><path d=\"M-6 5h12l-6-11z\"/></g>", "regression"},
		{"<g class=\"mark improved\"><path d=\"M-6-5h12l-6 11z\"/></g>", "improvement"},
		{"<path class=\"failure\" d=\"M-4-4l8 8m0-8l-8 8\"/>", "failed"},
	};

	g_string_append(page->out, "<p class=\"legend\">");
	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
		g_string_append_printf(
			page->out,
			"<span><svg width=\"14\" height=\"14\" viewBox=\"-7 -7 14 14\" "
			"aria-hidden=\"true\">%s</svg>%s</span>\n",
			marks[i][0], marks[i][1]);
	g_string_append(page->out, "</p>\n");
}
