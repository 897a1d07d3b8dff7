/* The columns and rows of the table that `perf report --stdio` prints. */
#pragma once

#include "profile/read/lines.h"

enum { REPORT_COLUMN_LIMIT = 64 };

typedef enum {
	COLUMN_SELF,
	COLUMN_CHILDREN,
	COLUMN_SAMPLES,
	COLUMN_PERIOD,
	COLUMN_OTHER_NUMBER,
	COLUMN_COMMAND, /* this and all below hold text */
	COLUMN_OBJECT,
	COLUMN_SYMBOL,
	COLUMN_OTHER_TEXT,
} ReportColumn;

typedef struct {
	ReportColumn columns[REPORT_COLUMN_LIMIT];
	unsigned count;  /* 0: there was no heading, as with --quiet */
	unsigned levels; /* with --hierarchy, the text columns: each has rows of its own */
	char separator;  /* from --field-separator, or 0 */
} ReportLayout;

/* Texts point into the line, and are NULL where there is no such column. */
typedef struct {
	double self, children; /* percentages; negative where there is none */
	uint64_t samples, period;
	bool has_samples, has_period;
	bool in_kernel;
	const char *command, *object, *symbol;
	guint others; /* a hash of the texts that tell the row from others, the symbol included */
} ReportRow;

/*
 * Reads a line such as "Overhead  Command  Symbol". Each number is printed once for each of a
 * group's `events`, and only the first is used.
 */
bool report_layout_parse(ReportLayout *layout, const char *heading, unsigned events);
bool report_layout_has(const ReportLayout *layout, ReportColumn column);

/* Cuts the line into pieces if it is a row. `level` is its depth in a hierarchy, from 0. */
bool report_row_parse(ReportRow *row, const ReportLayout *layout, char *line, unsigned level);

/* Whether a line would be taken for a row even without a heading. */
bool report_row_is_evident(const char *line);

/* Reads "12.34%" and passes over it. */
bool scan_percentage(char **text, double *value);
