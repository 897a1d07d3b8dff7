/* RFC 4180 rows in which a spreadsheet finds no formula. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
	GString *out;
	bool row_started;
} Csv;

/* NULL is an empty cell. Text that could start a formula gets a leading apostrophe. */
void csv_text(Csv *csv, const char *text);

/* With a decimal point in any locale. NaN is an empty cell. */
void csv_number(Csv *csv, double value);

/* Unix time as UTC in ISO 8601. 0 is an empty cell. */
void csv_time(Csv *csv, gint64 unix_seconds);

void csv_end_row(Csv *csv);
