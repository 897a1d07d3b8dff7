/* One of the values that a run has one of, in words and in its unit. Results are to be freed. */
#pragma once

#include "render/axis.h"
#include "search/search.h"
#include "store/value.h"
#include "sys/json.h"

/* "elapsed time", "peak memory", "score speed". */
char *quantity_name(const Quantity *quantity);

/* As scripts spell it: "elapsed", "memory", or the score's own name. */
const char *quantity_key(const Quantity *quantity);

/* Of the stored numbers: "seconds", "bytes", or the score's if it has one. */
const char *quantity_unit(const Quantity *quantity);

/* " per unit of work", or "". */
const char *quantity_basis(const Quantity *quantity);

/* "0.452 s", "12.5 MiB", "384 MB/s"; "-" for NaN. */
char *quantity_format(const Quantity *quantity, double value);
char *format_seconds(double seconds);

/* As axis_around(), with ticks that are round in the unit that is shown. */
Axis quantity_axis(const Quantity *quantity, double low, double high, double least_span);

/* How much worse `after` is, as a fraction: 1 for a time that doubles or a speed that halves. */
double quantity_change(const Quantity *quantity, double before, double after);

/* By how much the number itself moved: a speed that is worse by 1 has fallen by a half. */
double quantity_plain_change(const Quantity *quantity, double change);

bool quantity_equal(const Quantity *one, const Quantity *other);

/* {"metric", "score", "unit", "better", "per_work"} */
json_t *quantity_to_json(const Quantity *quantity);

/* Sets "change" and "interval", and gives the object back. */
json_t *change_add_to_json(json_t *object, SearchChange change);
