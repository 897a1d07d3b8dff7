/* Annotated assembly (see code/annotate.h) as text. */
#pragma once

#include "sys/json.h"

/* A diff with the samples before and after on each instruction. */
char *listing_to_diff(const json_t *annotation);

/* "intmix.c:12  a += *p++;  (in step, inlined at intmix.c:40)", or NULL without debug data. */
char *listing_source(const json_t *line);

/* The samples on a line: "31.0", or "" if there are none. */
char *listing_samples(double samples);
