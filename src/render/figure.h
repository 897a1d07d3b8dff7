/*
 * The figures of a page, in HTML and inline SVG. They scale to any width, take their colours from
 * html_style_sheet(), and use no script or style attribute. Each adds nothing without data.
 */
#pragma once

#include "sys/json.h"

/* Before and after, side by side. See code/annotate.h. */
void figure_assembly(GString *out, const json_t *annotation);

/* Widths are the cost after, colours its change. Each stack is ["a;b", BEFORE, AFTER]. */
void figure_flame_graph(GString *out, const json_t *stacks);
