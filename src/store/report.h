/* What reports are made from. Rows are JSON objects, as from store_rows(). */
#pragma once

#include "store/db.h"

/* The condition of the partial indexes on findings. */
#define IS_OPEN " triage = 'open' AND status IN ('confirmed', 'narrowed', 'gradual')"

/* Members that are 0 or NULL do not narrow the choice. */
typedef struct {
	int64_t hunt, finding;
	const char *commit; /* the start of the id of first bad, or of a candidate */
	const char *job, *status, *triage;
	bool only_real, with_reproductions;
	unsigned limit;
	int64_t before; /* only findings with a smaller id */
} FindingFilter;

/*
 * Newest first: the table's columns, "benchmark_name", "good_commits", "bad_commits",
 * "good_subject", "subject", "author_name", "author_email" and "pair_count".
 */
json_t *store_report_findings(Store *store, const FindingFilter *filter);

/* "sha" and "subject", oldest first. */
json_t *store_report_candidates(Store *store, int64_t finding);

/* The table's columns, "good_commits" and "bad_commits"; or NULL. */
json_t *store_report_hunt(Store *store, int64_t hunt);

/* The columns of hunt_benchmark, and "name". */
json_t *store_report_benchmarks(Store *store, int64_t hunt);

/* "name", "event" and "architecture" of each board that gave the hunt a pair. */
json_t *store_report_boards(Store *store, int64_t hunt);

/* "text". */
json_t *store_report_warnings(Store *store, int64_t hunt);

/*
 * The hunt's builds of a finding's benchmark, in the order in which it learned of them: "point",
 * "payload", "identity", "code_size", "outcome", "failure", "log" and the search's "reason".
 */
json_t *store_report_builds(Store *store, int64_t finding);

/*
 * The hunt's pairs of a finding's benchmark: "board", "is_evidence", "detail" of b, and, with "a_"
 * and "b_" before each, "payload", "outcome" and "cost". That is samples a pass in the finding's
 * functions.
 */
json_t *store_report_pairs(Store *store, int64_t finding);

/* Where a point lies: "merge", "position", the line's "length", "component", "sha", "subject". */
json_t *store_report_place(Store *store, int64_t hunt, int64_t point);

/* The rows of the report and dossier tables, or NULL. */
json_t *store_report_published(Store *store, int64_t hunt, const char *sha);
json_t *store_report_dossier(Store *store, int64_t finding);
