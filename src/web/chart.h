/* The dashboard's own figures, in inline SVG that takes any width. */
#pragma once

#include "web/history.h"
#include "web/parts.h"

/* One series, with its noise band, findings, failures and links. */
void chart_history(Page *page, const char *job, const History *history,
		   const HistorySeries *series);

/* What the marks of chart_history() mean. */
void chart_legend(Page *page);

/* The cells under these headings: a small line, its end and its change. */
#define TREND_HEADINGS "Trend|>?Latest|>Change"
void chart_trend_cells(Grid *grid, const Trend *trend);

/* A "change" and its "interval" against zero, on a scale from -reach to +reach. */
void chart_interval(Page *page, const json_t *row, double reach);
