/* A benchmark or a function over commits. docs/dashboard.md describes the JSON. */
#pragma once

#include "store/history.h"
#include "web/page.h"

typedef struct {
	HistoryWindow window;
	const char *function; /* NULL for the whole benchmark */
	const char *board;    /* NULL for all */
	const char *score;    /* NULL for all values */
} HistoryQuery;

typedef struct {
	HistoryPoint at;
	const char *failure; /* how the build or a run failed there */
	HistoryFinding *findings;
	size_t finding_count;
} HistoryCommit;

typedef struct {
	bool is_set;
	HistoryCost cost; /* without runs, only its mean */
	double noise;     /* one run's standard deviation, as a fraction */
} HistoryValue;

/* Counts of different boards or events never share a series. Code size has no board. */
typedef struct {
	const char *board, *event;
	HistoryValue *values; /* one for each commit */
	size_t filled;
	Quantity quantity; /* of a value, which has no event */
} HistorySeries;

typedef struct {
	HistoryCommit *commits;      /* oldest first */
	HistorySeries *series;       /* the fullest first */
	HistorySeries *value_series; /* elapsed time, memory, then scores; none for a function */
	size_t commit_count, series_count, value_series_count;
	int64_t older; /* the point before the first, or 0 */
} History;

/* Results live as long as the page. */
History *history_load(Page *page, const HistoryQuery *query);
json_t *history_to_json(const History *history);

/* Only the means: no findings, and not every series' noise. */
History *history_load_means(Page *page, const HistoryQuery *query, bool with_values);

/* Whether the finding is about what the series shows. */
bool history_series_has(const HistorySeries *series, const HistoryFinding *finding);

/* The series of `history` that continues one of another stretch; or NULL. */
const HistorySeries *history_same_series(const History *history, const HistorySeries *other);

/* Whether an older point is a first parent's ancestor: along a branch, then before its fork. */
bool history_leads_to(const HistoryPoint *older, const HistoryPoint *point);

/* No run was made at that very commit: its payload is another's. */
bool history_is_shared(const HistoryValue *value);
