/* The chart of a history, in inline SVG that takes any width. */
#pragma once

#include "web/history.h"
#include "web/parts.h"

/* One series, with its noise band, findings, failures and links. */
void chart_history(Page *page, const char *job, const History *history,
		   const HistorySeries *series);

/* What the marks of chart_history() mean. */
void chart_legend(Page *page);
