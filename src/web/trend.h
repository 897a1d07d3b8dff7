/* A history in brief: the means of one series, drawn as a small line in a table. */
#pragma once

#include "web/history.h"
#include "web/parts.h"

enum { TREND_COMMITS = 30 };

/* The means of the fullest series, off merged branches; none if there is no series. */
typedef struct {
	const char *board, *event;
	double *means;
	size_t count;
	Quantity quantity; /* of a value, which has no event */
} Trend;

enum { MOST_VALUE_TRENDS = 5 };

/* The same for each of a benchmark's first values. */
typedef struct {
	Trend trends[MOST_VALUE_TRENDS];
	size_t count;
} ValueTrends;

/* `values` may be NULL. */
Trend trend_load(Page *page, const HistoryQuery *query, ValueTrends *values);
json_t *value_trends_to_json(const ValueTrends *values);
json_t *trend_to_json(const Trend *trend);

/* The cells under these headings: a small line, its end and its change. */
#define TREND_HEADINGS "Trend|>?Latest|>Change"
void trend_write_cells(Grid *grid, const Trend *trend);
