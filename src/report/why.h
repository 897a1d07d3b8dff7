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
 *    "changed": {"count": 31, "functions": [{"name", "before", "after"}, ...]},
 *         the functions whose instructions differ, in bytes, the largest difference first
 *    "functions": [{"name": "parse", "before": 12.0, "after": 80.5}, ...]}
 *         those of its group; for a whole benchmark, those that changed most
 */
#pragma once

#include "store/publish.h"

/* What is known of a benchmark at one point. */
typedef struct WhySide WhySide;

/* `identity` is its payload's. Recordings that cannot be read are left out. */
WhySide *why_side_load(const char *state, const char *identity, const SideRun *runs, size_t count);
void why_side_free(WhySide *side);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WhySide, why_side_free)

/* `function` is NULL for a whole benchmark. Without any runs, a group is given in bytes. */
json_t *why_gather(const char *function, const char *const *group, const WhySide *before,
		   const WhySide *after, GError **error);
