/* For this folder only. Each entry is a time, so lower is better. */
#pragma once

#include "score/scores.h"
#include "sys/json.h"

bool format_read_google_benchmark(const json_t *entries, Scores *scores, GError **error);
bool format_read_hyperfine(const json_t *entries, Scores *scores, GError **error);
bool format_read_lit(const json_t *entries, Scores *scores, GError **error);

/* Passes over the lines that are no results, as Go's own tools do. */
bool format_read_go(const char *text, Scores *scores, GError **error);
