#include "report/plot.h"

#include "render/axis.h"
#include "render/html.h"
#include "report/phrase.h"
#include "report/quantity.h"
#include "sys/array.h"

#include <math.h>

/* Dots of runs */

enum { LANE_HEIGHT = 48, RUNS_LEFT = 4, RUNS_RIGHT = 96 };

static bool pair_is_drawn(const ReportPair *pair)
{
	return isfinite(pair->before) && isfinite(pair->after);
}

static char *label_cost(const ReportFinding *finding, double cost)
{
	return report_finding_is_value(finding) ? phrase_cost(finding, cost)
						: g_strdup_printf("%.1f", cost);
}

static void draw_lane(GString *out, const ReportFinding *finding, Axis axis, const char *board,
		      bool bad, int top)
{
	const char *class = bad ? "bad" : "good";
	double sum = 0;
	unsigned count = 0;

	for (unsigned i = 0; finding->pairs && i < finding->pair_count; i++) {
		const ReportPair *pair = &finding->pairs[i];
		double value = bad ? pair->after : pair->before;

		if (!pair_is_drawn(pair) || g_strcmp0(pair->board, board) != 0)
			continue;

		g_autofree char *label = label_cost(finding, value);
		html_add(out,
			 "<circle class=\"dot %s\" cx=\"%.2f%%\" cy=\"%u\" r=\"5\">"
			 "<title>pair %u: %s</title></circle>\n",
			 class, axis_place(axis, value, RUNS_LEFT, RUNS_RIGHT),
			 top + 26 + count % 3 * 6, i + 1, label);
		sum += value;
		count++;
	}

	double mean = sum / MAX(count, 1), x = axis_place(axis, mean, RUNS_LEFT, RUNS_RIGHT);
	g_autofree char *label = label_cost(finding, mean);
	html_add(out, "<line class=\"mean\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"%d\" y2=\"%d\"/>\n", x,
		 x, top + 19, top + 45);
	html_add(out, "<text class=\"%s\" x=\"0\" y=\"%d\">%s on %s: mean %s</text>\n", class,
		 top + 13, bad ? "first bad" : "last good", board ? board : "the board", label);
}

void plot_runs(GString *out, const ReportFinding *finding)
{
	g_autoptr(GPtrArray) boards = g_ptr_array_new();
	double low = INFINITY, high = 0;

	for (unsigned i = 0; finding->pairs && i < finding->pair_count; i++) {
		const ReportPair *pair = &finding->pairs[i];

		if (!pair_is_drawn(pair))
			continue;
		low = fmin(low, fmin(pair->before, pair->after));
		high = fmax(high, fmax(pair->before, pair->after));
		if (!g_ptr_array_find_with_equal_func(boards, pair->board, g_str_equal, NULL))
			g_ptr_array_add(boards, (char *)pair->board);
	}
	if (!boards->len || high <= 0 || report_finding_is_failure(finding))
		return;

	bool is_value = report_finding_is_value(finding);
	g_autofree char *name = phrase_unit(finding);
	g_autofree char *unit = format_capitalized(name);
	Axis axis = is_value ? quantity_axis(&finding->quantity, low, high, high / 50)
			     : axis_around(low, high, high / 50);
	int height = (int)boards->len * 2 * LANE_HEIGHT;
	html_add(out,
		 "<figure><svg class=\"runs\" width=\"100%%\" height=\"%d\" role=\"img\" "
		 "aria-label=\"%s in each run\">\n",
		 height + 22, unit);
	for (int i = 0; i <= axis_intervals(axis); i++) {
		double value = axis.low + i * axis.step;
		double x = axis_place(axis, value, RUNS_LEFT, RUNS_RIGHT);
		g_autofree char *tick =
			is_value ? phrase_cost(finding, value) : g_strdup_printf("%g", value);

		html_add(out,
			 "<line class=\"rule\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"18\" y2=\"%d\"/>"
			 "<text x=\"%.2f%%\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
			 x, x, height + 2, x, height + 17, tick);
	}
	for (unsigned i = 0; i < 2 * boards->len; i++)
		draw_lane(out, finding, axis, boards->pdata[i / 2], i % 2, (int)i * LANE_HEIGHT);
	html_add(out,
		 "</svg><figcaption>%s in each run behind the verdict and the "
		 "size.</figcaption></figure>\n",
		 unit);
}

/* The path of the search: a row for each step, and the range from left to right */

enum { STEP_HEIGHT = 24, PATH_TOP = 32 };

static double step_x(const ReportStep *step)
{
	return 4 + 92 * step->position;
}

static unsigned step_y(const ReportStep *step)
{
	return PATH_TOP + (step->order - 1) * STEP_HEIGHT;
}

static const char *label_step(const ReportStep *step, const char *change)
{
	if (step->is_first_bad || step->is_last_good)
		return step->is_first_bad ? "first bad" : "last good";
	if (step->failure)
		return "fails";
	if (isfinite(step->change))
		return change;
	return step->runs ? "" : "built only";
}

static void draw_step(GString *out, const ReportStep *step)
{
	g_autofree char *change = format_percent(step->change);
	const char *label = label_step(step, change);
	const char *class = step->failure ? "broken" : "plain";
	double x = step_x(step);
	unsigned y = step_y(step);

	if (step->is_first_bad || step->is_last_good)
		class = step->is_first_bad ? "bad" : "good";
	html_add(out,
		 "<g class=\"step %s\"><title>%.12s %s: %s</title><circle cx=\"%.2f%%\" cy=\"%u\" "
		 "r=\"10\"/>"
		 "<text x=\"%.2f%%\" y=\"%u\" text-anchor=\"middle\">%u</text></g>"
		 "<text x=\"%.2f%%\" y=\"%u\" dx=\"%d\" text-anchor=\"%s\">%s</text>\n",
		 class, step->commit.id, step->commit.subject ? step->commit.subject : "",
		 step->failure ? step->failure : change, x, y, x, y + 4, step->order, x, y + 4,
		 x > 70 ? -15 : 15, x > 70 ? "end" : "start", label);
}

static void draw_moves(GString *out, const ReportFinding *finding)
{
	const ReportStep *end = ARRAY_END(finding->steps, finding->step_count);

	for (const ReportStep *from = finding->steps; from < end; from++)
		for (const ReportStep *to = finding->steps; to < end; to++)
			if (to->order == from->order + 1)
				html_add(out,
					 "<line class=\"move\" x1=\"%.2f%%\" y1=\"%u\" "
					 "x2=\"%.2f%%\" "
					 "y2=\"%u\"/>\n",
					 step_x(from), step_y(from), step_x(to), step_y(to));
}

void plot_search_path(GString *out, const ReportFinding *finding)
{
	unsigned height = 0;

	if (finding->step_count < 3)
		return;
	for (size_t i = 0; i < finding->step_count; i++)
		height = MAX(height, step_y(&finding->steps[i]) + STEP_HEIGHT * 2 / 3);
	html_add(out,
		 "<figure><svg class=\"path\" width=\"100%%\" height=\"%u\" role=\"img\" "
		 "aria-label=\"The path of the search\">\n"
		 "<text x=\"0\" y=\"12\">good end</text>"
		 "<text x=\"100%%\" y=\"12\" text-anchor=\"end\">bad end</text>\n"
		 "<line class=\"rule\" x1=\"4%%\" x2=\"4%%\" y1=\"18\" y2=\"100%%\"/>"
		 "<line class=\"rule\" x1=\"96%%\" x2=\"96%%\" y1=\"18\" y2=\"100%%\"/>\n",
		 height);
	draw_moves(out, finding);
	for (size_t i = 0; i < finding->step_count; i++)
		draw_step(out, &finding->steps[i]);
	html_add(out, "</svg><figcaption>The path of the search, from top to bottom, with each "
		      "commit's change against the good end.</figcaption></figure>\n");
}
