/* Numbers in what a benchmark prints. */
#pragma once

#include "sys/error.h"

/* All of the text as a decimal number, with a point and no separators; else NaN. */
double printed_number(const char *text);

/*
 * The first group of the pattern's last match, as progress comes before the result. `number` is
 * left alone if nothing matches. A group that is no number above zero is an error.
 */
bool printed_find(const char *pattern, const GString *output, double *number, GError **error);
