/* Regular expressions over a compiler's output, which is bytes and lines. */
#pragma once

#include "sys/arena.h"

#define arena_printf(arena, ...) ((char *)arena_keep(arena, g_strdup_printf(__VA_ARGS__)))

/* Compiled once for each string literal. ^ and $ match at every line. For one thread only. */
const GRegex *pattern(const char *literal);

bool pattern_matches(const char *literal, const char *text);

/* The first group of the first match, or NULL. */
char *pattern_find(const char *literal, const char *text);

/* The first group of every match. */
GPtrArray *pattern_find_all(const char *literal, const char *text);

char *pattern_replace(const char *literal, const char *text, const char *replacement);

/* For a loop over a text that may be written to: ends the next line, and gives it. Or NULL. */
char *next_line(char **rest);

unsigned count_lines(const char *text);
