/* A benchmark or a function over commits. docs/dashboard.md describes the JSON. */
#pragma once

#include "store/history.h"
#include "web/page.h"

typedef struct {
	HistoryWindow window;
	const char *function; /* NULL for the whole benchmark */
	const char *board;    /* NULL for all */
} HistoryQuery;

/*
 * {"commits": [...], "series": [...], "older": POINT}. Commits are oldest first. There is a series
 * for each board and event, the fullest first, with a value or null for each commit.
 */
json_t *history_load(Page *page, const HistoryQuery *query);

enum { TREND_COMMITS = 30 };

/* The fullest series alone, as {"board", "event", "means": [...]}; null if there is none. */
json_t *history_trend(Page *page, const HistoryQuery *query);
