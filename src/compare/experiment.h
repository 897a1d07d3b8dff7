/* What experiments on a known slowdown show. All sizes are logs of ratios. */
#pragma once

#include "compare/sequential.h"

/* A cliff that spares most layouts shows in few, so luck takes more of them than survival. */
enum { FEWEST_LAYOUTS = 5, FEWEST_LAYOUTS_FOR_LUCK = 8 };

/* The slowdown under one layout. More runs of a layout make it sharper, but no second one. */
typedef struct {
	double mean, error;
	double raw;                   /* with no allowance for the board's speed */
	unsigned before_at, after_at; /* where the function starts within 64 bytes, on each side */
} LayoutEffect;

typedef struct {
	double size; /* as the hunt measured it, under the one layout that the commits have */
	double threshold;
} Slowdown;

/* Their mean, with an error that comes from how the layouts differ. */
Estimate layouts_estimate(const LayoutEffect *layouts, size_t count);

/* RULING_YES: the slowdown survives. RULING_NO: it was luck. Never open if `is_last`. */
Ruling layouts_rule(const LayoutEffect *layouts, size_t count, Slowdown slowdown, bool is_last);

/*
 * Whether pairs of two builds differ by a slowdown of that size, or do not. One under `cut` does
 * not count. Never open if `is_last`.
 */
Ruling slowdown_rule(Estimate change, double size, double cut, bool is_last);
