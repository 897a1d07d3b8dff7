#include "web/history.h"

#include "web/parts.h"

#include <math.h>

/* With fewer degrees of freedom than this, a series' own scatter says little. */
enum { LEAST_FREEDOM = 4 };

/* Counts of different boards or events never share a series. */
typedef struct {
	char *board, *event;
	json_t *values;
	unsigned filled;
	double squares, freedom; /* of the runs' relative scatter around their commit's mean */
	double board_noise;
} Series;

static void series_free(void *data)
{
	Series *series = data;

	g_free(series->board);
	g_free(series->event);
	json_decref(series->values);
	g_free(series);
}

static Series *find_series(GPtrArray *all, const char *board, const char *event, size_t length)
{
	for (unsigned i = 0; i < all->len; i++) {
		Series *series = all->pdata[i];

		if (g_strcmp0(series->board, board) == 0 && g_str_equal(series->event, event))
			return series;
	}

	Series *series = g_new(Series, 1);
	*series = (Series){g_strdup(board), g_strdup(event), json_array()};
	while (length-- > 0)
		json_array_append_new(series->values, json_null());
	g_ptr_array_add(all, series);
	return series;
}

static void add_value(Series *series, size_t index, json_t *value)
{
	json_array_set_new(series->values, index, value);
	series->filled++;
}

static void add_cost(Series *series, size_t index, const json_t *row, bool of_function)
{
	double mean = json_get_number(row, "mean"), freedom = json_get_number(row, "runs") - 1;
	bool is_shared = json_get_integer(row, "own_runs") == 0;

	if (freedom > 0 && mean > 0 && !is_shared) {
		series->squares += freedom * json_get_number(row, "variance") / (mean * mean);
		series->freedom += freedom;
	}
	series->board_noise = hypot(json_get_number(row, "noise_common"),
				    of_function ? json_get_number(row, "noise_own") : 0);
	add_value(series, index,
		  json_pack("{s:f, s:[OO], s:O, s:O, s:b}", "mean", mean, "range",
			    json_object_get(row, "least"), json_object_get(row, "most"), "runs",
			    json_object_get(row, "runs"), "samples",
			    json_object_get(row, "samples"), "shared", is_shared));
}

/* Gives how the build or a run failed there, or null. */
static json_t *add_point(Page *page, const HistoryQuery *query, GPtrArray *all,
			 const json_t *commits, size_t index)
{
	const HistoryPlace place = {query->window.benchmark,
				    json_get_integer(json_array_get(commits, index), "point"),
				    query->board};
	g_autoptr(json_t) build = store_history_build(page->store, &place);
	g_autoptr(json_t) costs = store_history_costs(page->store, &place, query->function);
	const char *failure = build && !json_get_text(build, "identity") ? "build_failed" : NULL;
	size_t length = json_array_size(commits);
	const json_t *row;

	if (!query->function && json_get_integer(build, "code_size") > 0)
		add_value(find_series(all, NULL, "code-size", length), index,
			  json_pack("{s:O}", "mean", json_object_get(build, "code_size")));
	EACH (row, costs) {
		const char *event = json_get_text(row, "event");

		if (!g_str_equal(json_get_text(row, "outcome"), "ok"))
			failure = json_get_text(row, "outcome");
		else if (event)
			add_cost(find_series(all, json_get_text(row, "board"), event, length),
				 index, row, query->function);
	}
	return json_text(failure);
}

/* One run's standard deviation, as a fraction: what was seen, or what the board is known for. */
static double noise_of(const Series *series, const json_t *value)
{
	double samples = json_get_number(value, "samples");

	if (series->freedom >= LEAST_FREEDOM)
		return sqrt(series->squares / series->freedom);
	return hypot(series->board_noise, samples >= 1 ? 1 / sqrt(samples) : 0);
}

static json_t *series_to_json(const Series *series)
{
	json_t *value;

	EACH (value, series->values)
		if (series->board && json_is_object(value))
			json_object_set_new(value, "noise", json_finite(noise_of(series, value)));
	return json_pack("{s:o, s:o, s:O}", "board", json_text(series->board), "event",
			 json_text(series->event), "values", series->values);
}

static int compare_series(const void *one, const void *other)
{
	const Series *a = *(Series *const *)one, *b = *(Series *const *)other;

	if (!a->board != !b->board)
		return a->board ? -1 : 1;
	if (a->filled != b->filled)
		return a->filled > b->filled ? -1 : 1;
	return g_strcmp0(a->board, b->board);
}

static json_t *load_values(Page *page, const HistoryQuery *query)
{
	HistoryWindow window = query->window;
	g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(series_free);
	json_t *commits = json_array(), *series = json_array(), *commit;

	window.limit++;
	g_autoptr(json_t) points = store_history_points(page->store, &window);
	json_t *older = json_object_get(json_array_get(points, query->window.limit), "point");

	for (size_t i = MIN(json_array_size(points), query->window.limit); i-- > 0;)
		json_array_append(commits, json_array_get(points, i));
	EACH (commit, commits)
		json_object_set_new(commit, "failure",
				    add_point(page, query, all, commits, commit_index));
	g_ptr_array_sort(all, compare_series);
	for (unsigned i = 0; i < all->len; i++)
		json_array_append_new(series, series_to_json(all->pdata[i]));
	return json_pack("{s:o, s:o, s:O?}", "commits", commits, "series", series, "older", older);
}

json_t *history_load(Page *page, const HistoryQuery *query)
{
	json_t *history = load_values(page, query), *commit;

	EACH (commit, json_object_get(history, "commits")) {
		const HistoryPlace place = {query->window.benchmark,
					    json_get_integer(commit, "point")};

		json_object_set_new(commit, "findings",
				    store_history_findings(page->store, &place, query->function));
	}
	return history;
}

json_t *history_trend(Page *page, const HistoryQuery *query)
{
	g_autoptr(json_t) history = load_values(page, query);
	const json_t *series = json_array_get(json_object_get(history, "series"), 0), *value;

	if (!series)
		return json_null();

	json_t *means = json_array();
	EACH (value, json_object_get(series, "values"))
		if (json_is_object(value))
			json_array_append(means, json_object_get(value, "mean"));
	return json_pack("{s:O, s:O, s:o}", "board", json_object_get(series, "board"), "event",
			 json_object_get(series, "event"), "means", means);
}
