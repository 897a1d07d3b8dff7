#include "web/trend.h"

#include "report/quantity.h"

#include <math.h>

static Trend trend_of(Page *page, const History *history, const HistorySeries *series)
{
	Trend trend = {series->board, series->event,
		       arena_array(page->arena, double, series->filled),
		       .quantity = series->quantity};

	for (size_t i = 0; i < history->commit_count; i++)
		if (series->values[i].is_set && !history->commits[i].at.is_merged)
			trend.means[trend.count++] = series->values[i].cost.mean;
	return trend;
}

Trend trend_load(Page *page, const HistoryQuery *query, ValueTrends *values)
{
	const History *history = history_load_means(page, query, values);

	for (size_t i = 0;
	     values && i < history->value_series_count && values->count < MOST_VALUE_TRENDS; i++) {
		const HistorySeries *series = &history->value_series[i];

		if (i == 0 || !quantity_equal(&series->quantity, &series[-1].quantity))
			values->trends[values->count++] = trend_of(page, history, series);
	}
	return history->series_count ? trend_of(page, history, history->series) : (Trend){0};
}

json_t *value_trends_to_json(const ValueTrends *values)
{
	json_t *all = json_object();

	for (size_t i = 0; i < values->count; i++)
		json_object_set_new(all, quantity_key(&values->trends[i].quantity),
				    trend_to_json(&values->trends[i]));
	return all;
}

json_t *trend_to_json(const Trend *trend)
{
	if (!trend->count)
		return json_null();

	json_t *means = json_array();
	for (size_t i = 0; i < trend->count; i++)
		json_array_append_new(means, trend->board
						     ? json_finite(trend->means[i])
						     : json_integer((json_int_t)trend->means[i]));
	return json_pack("{s:s?, s:s?, s:o}", "board", trend->board, "event", trend->event, "means",
			 means);
}

static void draw_trend(Page *page, const double *means, size_t count)
{
	enum { TREND_HEIGHT = 24 };
	double low = INFINITY, high = 0;

	if (count < 2)
		return;
	for (size_t i = 0; i < count; i++) {
		low = fmin(low, means[i]);
		high = fmax(high, means[i]);
	}

	/* The height stands for 20% at least, so that noise is not mistaken for a step. */
	double span = fmax(high - low, fmax(high * 0.2, G_MINDOUBLE)), middle = (low + high) / 2;
	html_add(page->out,
		 "<svg class=\"trend\" viewBox=\"0 0 100 %d\" preserveAspectRatio=\"none\" "
		 "aria-hidden=\"true\"><polyline class=\"line\" points=\"",
		 TREND_HEIGHT);
	for (size_t i = 0; i < count; i++)
		g_string_append_printf(page->out, "%.1f,%.1f ",
				       100.0 * (double)i / (double)(count - 1),
				       TREND_HEIGHT * (0.5 - 0.85 * (means[i] - middle) / span));
	html_add(page->out, "\"/></svg>");
}

void trend_write_cells(Grid *grid, const Trend *trend)
{
	size_t count = trend->count;
	double first = count ? trend->means[0] : 0, last = count ? trend->means[count - 1] : 0;

	part_cell(grid, "text");
	draw_trend(grid->page, trend->means, count);
	part_text_cell(grid, "text",
		       !count ? NULL
		       : trend->event
			       ? part_amount(grid->page, last, trend->event, 3)
			       : page_keep(grid->page, quantity_format(&trend->quantity, last)),
		       NULL);
	part_text_cell(grid, "text",
		       part_percent(grid->page, count > 1 && first > 0 ? last / first - 1 : NAN),
		       NULL);
}
