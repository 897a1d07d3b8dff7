/* Annotated assembly (see code/annotate.h) as text. */
#pragma once

#include "render/short_name.h"
#include "sys/json.h"

/* A diff with the samples before and after on the `most` instructions that matter most. */
char *listing_to_diff(const json_t *annotation, size_t most);

/* The instructions of its rows, with the names in them shortened. */
ShortNames *listing_short_texts(const json_t *rows);

/* "intmix.c:12  a += *p++;  (in step, inlined at intmix.c:40)", or NULL without debug data. */
char *listing_source(const json_t *line);

/* The samples on a line: "31.0", or "" if there are none. */
char *listing_samples(double samples);
