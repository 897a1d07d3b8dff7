/*
 * The figures of a page, in HTML and inline SVG. They scale to any width, take their colours from
 * report_style_sheet(), and use no script or style attribute. Each adds nothing without data.
 */
#pragma once

#include "report/report.h"

/* Each run at last good and at first bad, as dots, board by board. */
void figure_runs(GString *out, const ReportFinding *finding);

/* The commits looked at, along the range, numbered in the order of the search. */
void figure_search_path(GString *out, const ReportFinding *finding);

/* Before and after, side by side. See code/annotate.h. */
void figure_assembly(GString *out, const json_t *annotation);

/* Widths are the cost after, colours its change. `stacks` is as in report/why.h. */
void figure_flame_graph(GString *out, const json_t *stacks);

/* Light and dark; for the classes of these figures and of render/document.h. */
const char *report_style_sheet(void);
