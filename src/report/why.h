/*
 * Why a function got slower, gathered once and kept with its finding. Any member may be missing:
 *
 *   {"annotation": as code/annotate.h describes it, with samples a pass,
 *    "totals": {"samples": [BEFORE, AFTER], "instructions": [...], "cycles": [...]},
 *         of the whole benchmark, a pass; the last two where the board has counters
 *    "callers": [{"name": "parse", "before": 12.0, "after": 80.5}, ...],
 *         the function's own samples a pass by who called it, the largest growth first
 *    "stacks": [["main;parse;memcpy", BEFORE, AFTER], ...],
 *         the benchmark's costliest call chains, in samples a pass
 *    "functions": [{"name": "parse", "before": 12.0, "after": 80.5}, ...]}
 *         those of its group; for a whole benchmark, those that changed most
 */
#pragma once

#include "sys/json.h"

typedef struct {
	const char *payload;           /* its folder, which holds files/ and code.json */
	const char *const *recordings; /* of its runs; ends in NULL */
	unsigned passes;               /* that those add up to */
} WhySide;

/* `function` is NULL for a whole benchmark. Recordings that cannot be read are left out. */
json_t *why_gather(const char *function, const char *const *group, const WhySide *before,
		   const WhySide *after, GError **error);
