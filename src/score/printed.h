/* Numbers in what a benchmark prints. */
#pragma once

#include "sys/error.h"

/* All of the text as a decimal number, with a point and no separators; else NaN. */
double printed_number(const char *text);

typedef struct {
	double number;
	char scale[48]; /* what tools vary of its unit, as the "ms" of "ms/op" or the "M" of "MB" */
	char text[128]; /* the number, with its unit if that has such a part */
} Printed;

/*
 * The first group of the pattern's last match, as progress comes before the result. `found` is
 * left alone if nothing matches. A group that is no number above zero is an error.
 */
bool printed_find(const char *pattern, const GString *output, Printed *found, GError **error);
