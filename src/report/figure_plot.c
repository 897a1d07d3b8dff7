#include "report/figure.h"

#include "report/axis.h"
#include "report/html.h"
#include "report/phrase.h"

#include <math.h>

/* Dots of runs */

enum { LANE_HEIGHT = 48, RUNS_LEFT = 4, RUNS_RIGHT = 96 };

static bool pair_is_drawn(const ReportPair *pair)
{
	return isfinite(pair->before) && isfinite(pair->after);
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
		html_add(out,
			 "<circle class=\"dot %s\" cx=\"%.2f%%\" cy=\"%u\" r=\"5\">"
			 "<title>pair %u: %.1f</title></circle>\n",
			 class, axis_place(axis, value, RUNS_LEFT, RUNS_RIGHT),
			 top + 26 + count % 3 * 6, i + 1, value);
		sum += value;
		count++;
	}

	double mean = sum / MAX(count, 1), x = axis_place(axis, mean, RUNS_LEFT, RUNS_RIGHT);
	html_add(out, "<line class=\"mean\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"%d\" y2=\"%d\"/>\n", x,
		 x, top + 19, top + 45);
	html_add(out, "<text class=\"%s\" x=\"0\" y=\"%d\">%s on %s: mean %.1f</text>\n", class,
		 top + 13, bad ? "first bad" : "last good", board ? board : "the board", mean);
}

void figure_runs(GString *out, const ReportFinding *finding)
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
	if (!boards->len || high <= 0)
		return;

	Axis axis = axis_around(low, high, high / 50);
	int height = (int)boards->len * 2 * LANE_HEIGHT;
	html_add(out,
		 "<figure><svg class=\"runs\" width=\"100%%\" height=\"%d\" role=\"img\" "
		 "aria-label=\"Samples in each run\">\n",
		 height + 22);
	for (int i = 0; i <= axis_intervals(axis); i++) {
		double value = axis.low + i * axis.step;
		double x = axis_place(axis, value, RUNS_LEFT, RUNS_RIGHT);

		html_add(out,
			 "<line class=\"rule\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"18\" y2=\"%d\"/>"
			 "<text x=\"%.2f%%\" y=\"%d\" text-anchor=\"middle\">%g</text>\n",
			 x, x, height + 2, x, height + 17, value);
	}
	for (unsigned i = 0; i < 2 * boards->len; i++)
		draw_lane(out, finding, axis, boards->pdata[i / 2], i % 2, (int)i * LANE_HEIGHT);
	html_add(out, "</svg><figcaption>Samples in each run behind the estimate."
		      "</figcaption></figure>\n");
}

/* The path of the search */

enum { PATH_TOP = 14, PATH_BOTTOM = 160, PATH_UNMEASURED = 190, PATH_HEIGHT = 224 };

static void draw_step(GString *out, const ReportStep *step, Axis axis)
{
	double x = 13 + 83 * step->position;
	double y = isfinite(step->change) ? axis_place(axis, step->change, PATH_BOTTOM, PATH_TOP)
					  : PATH_UNMEASURED;
	g_autofree char *change = phrase_percent(step->change);
	g_autofree char *id = g_strndup(step->commit.id, REPORT_SHORT_ID);
	const char *class = step->failure ? "broken" : "plain";

	if (step->is_first_bad || step->is_last_good)
		class = step->is_first_bad ? "bad" : "good";
	html_add(out,
		 "<g class=\"step %s\"><title>%s %s: %s</title>"
		 "<circle cx=\"%.2f%%\" cy=\"%.1f\" r=\"10\"/>"
		 "<text x=\"%.2f%%\" y=\"%.1f\" text-anchor=\"middle\">%u</text></g>\n",
		 class, id, step->commit.subject ? step->commit.subject : "",
		 step->failure ? step->failure : change, x, y, x, y + 4, step->order);
}

void figure_search_path(GString *out, const ReportFinding *finding)
{
	double low = 0, high = 0;

	if (finding->step_count < 3)
		return;
	for (size_t i = 0; i < finding->step_count; i++) {
		if (isfinite(finding->steps[i].change)) {
			low = fmin(low, finding->steps[i].change);
			high = fmax(high, finding->steps[i].change);
		}
	}

	Axis axis = axis_around(low, high, 0.02);
	html_add(out,
		 "<figure><svg class=\"path\" width=\"100%%\" height=\"%d\" role=\"img\" "
		 "aria-label=\"The path of the search\">\n",
		 PATH_HEIGHT);
	for (int i = 0; i <= axis_intervals(axis); i++) {
		double value = axis.low + i * axis.step;
		double y = axis_place(axis, value, PATH_BOTTOM, PATH_TOP);
		g_autofree char *label = phrase_percent(value);

		html_add(out,
			 "<line class=\"rule\" x1=\"0\" x2=\"100%%\" y1=\"%.1f\" y2=\"%.1f\"/>"
			 "<text x=\"0\" y=\"%.1f\">%s</text>\n",
			 y, y, y - 3, label);
	}
	html_add(out,
		 "<text x=\"0\" y=\"%d\">not run</text><text x=\"11%%\" y=\"%d\">good end</text>"
		 "<text x=\"98%%\" y=\"%d\" text-anchor=\"end\">bad end</text>\n",
		 PATH_UNMEASURED + 4, PATH_HEIGHT - 5, PATH_HEIGHT - 5);
	/* Neighbours overlap in a long range: draw the two that matter last. */
	for (int on_top = 0; on_top < 2; on_top++)
		for (size_t i = 0; i < finding->step_count; i++)
			if ((finding->steps[i].is_first_bad || finding->steps[i].is_last_good) ==
			    on_top)
				draw_step(out, &finding->steps[i], axis);
	html_add(out,
		 "</svg><figcaption>The path of the search, numbered in order. Blue is last "
		 "good, red first bad, and dashed a commit that failed.</figcaption></figure>\n");
}
