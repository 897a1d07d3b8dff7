/* Numbers in what a benchmark prints. */
#pragma once

#include "sys/error.h"

/* All of the text as a decimal number, with a point and no separators; else NaN. */
double printed_number(const char *text);

typedef struct {
	double number;
	char scale[48]; /* the parts of its unit that tools vary, as the "m" of "ms" or "M" of "MB"
			 */
	char text[128]; /* the number and the word after it, as one clean line */
} Printed;

/*
 * The first group of the pattern's last match, as progress comes before the result. `found` is
 * left alone if nothing matches. A group that is no number above zero is an error.
 */
bool printed_find(const char *pattern, const GString *output, Printed *found, GError **error);
