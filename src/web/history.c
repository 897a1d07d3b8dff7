#include "web/history.h"

#include "report/quantity.h"
#include "store/names.h"
#include "sys/array.h"

#include <math.h>

/* With fewer degrees of freedom than this, a series' own scatter says little. */
enum { LEAST_FREEDOM = 4 };

bool history_is_shared(const HistoryValue *value)
{
	return value->cost.runs && !value->cost.own_runs;
}

bool history_leads_to(const HistoryPoint *older, const HistoryPoint *point)
{
	if (older->is_merged)
		return point->is_merged && older->fork_place == point->fork_place;
	return !point->is_merged || older->place <= point->fork_place;
}

bool history_series_has(const HistorySeries *series, const HistoryFinding *finding)
{
	const Quantity *quantity = &series->quantity;
	const Metric *metric = finding->score ? &metric_score : metric_find(finding->metric);

	if (finding->function || !metric || metric->source != METRIC_FROM_RUN)
		return !quantity->metric;
	return g_strcmp0(quantity->metric, metric->name) == 0 &&
	       g_strcmp0(quantity->score, finding->score) == 0;
}

static HistorySeries *find_series(Page *page, GArray *all, const HistoryCost *cost, size_t length)
{
	for (guint i = 0; i < all->len; i++) {
		HistorySeries *series = &g_array_index(all, HistorySeries, i);

		if (g_strcmp0(series->board, cost->board) == 0 &&
		    g_strcmp0(series->event, cost->event) == 0 &&
		    quantity_equal(&series->quantity, &cost->quantity))
			return series;
	}

	HistorySeries series = {cost->board, cost->event,
				arena_array(page->arena, HistoryValue, length),
				.quantity = cost->quantity};
	g_array_append_val(all, series);
	return &g_array_index(all, HistorySeries, all->len - 1);
}

static void add_value(HistorySeries *series, size_t index, const HistoryCost *cost)
{
	series->values[index] = (HistoryValue){true, *cost};
	series->filled++;
}

static void add_commit(Page *page, const HistoryQuery *query, GArray *all, const History *history,
		       size_t index)
{
	HistoryCommit *commit = &history->commits[index];
	const HistoryPlace place = {query->window.benchmark, commit->at.point, query->board};
	size_t count, length = history->commit_count;
	const HistoryBuild *build = store_history_build(page->store, page->arena, &place);
	const HistoryCost *costs =
		store_history_costs(page->store, page->arena, &place, query->function, &count);

	if (build && !build->identity)
		commit->failure = "build_failed";
	if (build && !query->function && build->code_size.value > 0) {
		const HistoryCost size = {.event = "code-size",
					  .mean = (double)build->code_size.value};

		add_value(find_series(page, all, &size, length), index, &size);
	}
	for (const HistoryCost *cost = costs; cost < ARRAY_END(costs, count); cost++) {
		if (cost->outcome != SEARCH_RAN)
			commit->failure = outcome_names[cost->outcome];
		else if (cost->event)
			add_value(find_series(page, all, cost, length), index, cost);
	}
}

/* The runs' relative scatter around their commits' means, or what the board is known for. */
static void estimate_noise(HistorySeries *series, size_t length, bool of_function)
{
	double squares = 0, freedom = 0;

	for (size_t i = 0; i < length; i++) {
		const HistoryCost *cost = &series->values[i].cost;

		if (cost->runs > 1 && cost->mean > 0 && cost->own_runs) {
			squares += (cost->runs - 1) * cost->variance / (cost->mean * cost->mean);
			freedom += cost->runs - 1;
		}
	}
	for (size_t i = 0; i < length; i++) {
		const HistoryCost *cost = &series->values[i].cost;
		double board = hypot(cost->noise_common, of_function ? cost->noise_own : 0);
		double counting = cost->samples >= 1 ? 1 / sqrt(cost->samples) : 0;

		series->values[i].noise =
			freedom >= LEAST_FREEDOM ? sqrt(squares / freedom) : hypot(board, counting);
	}
}

static int compare_series(const void *one, const void *other)
{
	const HistorySeries *a = one, *b = other;

	if (!a->board != !b->board)
		return a->board ? -1 : 1;
	if (a->filled != b->filled)
		return a->filled > b->filled ? -1 : 1;
	return g_strcmp0(a->board, b->board);
}

static History *load_counts(Page *page, const HistoryQuery *query)
{
	HistoryWindow window = query->window;
	History *history = arena_array(page->arena, History, 0);
	GArray *all = g_array_new(FALSE, FALSE, sizeof(HistorySeries));
	size_t count;

	window.limit++;
	const HistoryPoint *points =
		store_history_points(page->store, page->arena, &window, &count);
	if (count == window.limit)
		history->older = points[--count].point;
	history->commits = arena_array(page->arena, HistoryCommit, count);
	history->commit_count = count;
	for (size_t i = 0; i < count; i++) {
		history->commits[i].at = points[count - 1 - i];
		add_commit(page, query, all, history, i);
	}
	g_array_sort(all, compare_series);
	history->series = arena_keep_array(page->arena, all, &history->series_count);
	return history;
}

static int compare_value_series(const void *one, const void *other)
{
	const Quantity *a = &((const HistorySeries *)one)->quantity,
		       *b = &((const HistorySeries *)other)->quantity;
	int order = g_strcmp0(a->metric, b->metric);

	if (order == 0)
		order = g_strcmp0(a->score, b->score);
	return order ? order : compare_series(one, other);
}

static void load_value_series(Page *page, const HistoryQuery *query, History *history)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(HistorySeries));
	size_t count, length = history->commit_count;

	for (size_t i = 0; i < length; i++) {
		const HistoryPlace place = {query->window.benchmark, history->commits[i].at.point,
					    query->board};
		const HistoryCost *costs = store_history_values(page->store, page->arena, &place,
								query->score, &count);

		for (const HistoryCost *cost = costs; cost < ARRAY_END(costs, count); cost++)
			if (metric_find(cost->quantity.metric))
				add_value(find_series(page, all, cost, length), i, cost);
	}
	g_array_sort(all, compare_value_series);
	history->value_series = arena_keep_array(page->arena, all, &history->value_series_count);
	for (size_t i = 0; i < history->value_series_count; i++)
		estimate_noise(&history->value_series[i], length, false);
}

History *history_load_means(Page *page, const HistoryQuery *query, bool with_values)
{
	History *history = load_counts(page, query);

	if (with_values)
		load_value_series(page, query, history);
	return history;
}

History *history_load(Page *page, const HistoryQuery *query)
{
	History *history = history_load_means(page, query, !query->function);

	for (size_t i = 0; i < history->series_count; i++)
		estimate_noise(&history->series[i], history->commit_count, query->function);
	for (size_t i = 0; i < history->commit_count; i++) {
		HistoryCommit *commit = &history->commits[i];
		const HistoryPlace place = {query->window.benchmark, commit->at.point};

		commit->findings =
			store_history_findings(page->store, page->arena, &place, query->function,
					       query->score, &commit->finding_count);
	}
	return history;
}

static json_t *value_to_json(const HistoryValue *value)
{
	const HistoryCost *cost = &value->cost;

	if (!value->is_set)
		return json_null();
	if (!cost->runs)
		return json_pack("{s:I}", "mean", (json_int_t)cost->mean);
	return json_pack("{s:o, s:[oo], s:i, s:o, s:b, s:o}", "mean", json_finite(cost->mean),
			 "range", json_finite(cost->least), json_finite(cost->most), "runs",
			 cost->runs, "samples",
			 json_finite(cost->quantity.metric ? NAN : cost->samples), "shared",
			 history_is_shared(value), "noise", json_finite(value->noise));
}

static json_t *series_to_json(const HistorySeries *series, size_t length)
{
	const Quantity *quantity = &series->quantity;
	json_t *values = json_array();

	for (size_t i = 0; i < length; i++)
		json_array_append_new(values, value_to_json(&series->values[i]));
	if (!quantity->metric)
		return json_pack("{s:s?, s:s, s:b, s:o}", "board", series->board, "event",
				 series->event, "per_work", quantity->is_per_work, "values",
				 values);

	json_t *entry = quantity_to_json(quantity);
	json_object_update_new(entry,
			       json_pack("{s:s, s:o}", "board", series->board, "values", values));
	return entry;
}

RECORD_DEFINE(HistoryCommit, FIELD(HistoryCommit, failure),
	      FIELD_LIST(HistoryCommit, findings, finding_count, HistoryFinding));

json_t *history_to_json(const History *history)
{
	json_t *commits = json_array(), *series = json_array(), *value_series = json_array();

	for (size_t i = 0; i < history->commit_count; i++) {
		json_t *commit = record_to_json(RECORD(HistoryPoint), &history->commits[i].at);

		json_object_update_new(commit,
				       record_to_json(RECORD(HistoryCommit), &history->commits[i]));
		json_array_append_new(commits, commit);
	}
	for (size_t i = 0; i < history->series_count; i++)
		json_array_append_new(series,
				      series_to_json(&history->series[i], history->commit_count));
	for (size_t i = 0; i < history->value_series_count; i++)
		json_array_append_new(value_series, series_to_json(&history->value_series[i],
								   history->commit_count));
	return json_pack("{s:o, s:o, s:o, s:o}", "commits", commits, "series", series,
			 "value_series", value_series, "older",
			 history->older ? json_integer(history->older) : json_null());
}

const HistorySeries *history_same_series(const History *history, const HistorySeries *other)
{
	for (const HistorySeries *each = history->series;
	     each < ARRAY_END(history->series, history->series_count); each++)
		if (g_strcmp0(each->board, other->board) == 0 &&
		    g_strcmp0(each->event, other->event) == 0 &&
		    quantity_equal(&each->quantity, &other->quantity))
			return each;
	return NULL;
}
