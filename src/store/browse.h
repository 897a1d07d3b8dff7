/* Look-ups for the dashboard. They add nothing, and give 0 or NULL for what is not there. */
#pragma once

#include "store/db.h"

int64_t store_find_job(Store *store, const char *name);
int64_t store_find_benchmark(Store *store, int64_t job, const char *name);
bool store_has_function(Store *store, int64_t benchmark, const char *name);
bool store_has_board(Store *store, const char *name);
bool store_has_point(Store *store, int64_t job, int64_t point);

/* The "name" of each. */
json_t *store_list_jobs(Store *store);

/* "id" and "name". */
json_t *store_list_benchmarks(Store *store, int64_t job);

/* A job's newest: "id", "kind", "state", "good", "bad", "builds", "runs", times and "findings". */
json_t *store_list_hunts(Store *store, int64_t job, unsigned limit);

/* "last_hunt_at", and "open_culprits": the commits with a real finding whose triage is open. */
json_t *store_job_summary(Store *store, const char *job);

/* "runs" and "builds", ever stored. */
json_t *store_totals(Store *store);

/* A finding's "job", "benchmark" and "bad_point" as ids, and its points' commits "good", "bad". */
json_t *store_finding_place(Store *store, int64_t finding);

/*
 * Those whose id starts so: "commit", "subject", "author", "committed_at", and the "status" of a
 * finding of which it is first bad.
 */
json_t *store_find_commits(Store *store, const char *start, unsigned limit);

/* The same, newest first, for text in a subject or an author, among the last `depth` points. */
json_t *store_search_commits(Store *store, const char *text, unsigned depth, unsigned limit);

/* "function", "object", "benchmark" and "job" of names that hold the text, the closest first. */
json_t *store_search_functions(Store *store, const char *text, unsigned limit);

/* "benchmark" and "job". */
json_t *store_search_benchmarks(Store *store, const char *text, unsigned limit);
