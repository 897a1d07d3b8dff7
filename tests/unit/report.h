/* A stored hunt for the tests of reports. */
#pragma once

#include "job/job.h"
#include "report/render.h"
#include "store/catalog.h"
#include "support/unit.h"
#include "web/site.h"

#include <sqlite3.h>

/*
 * Point N is commit abcdN000... The range is 1, 2, 3, 6, where 6 merges the branch 4, 5. Point 2
 * does not build, and 3 has the payload of 1. Function f gets 20% slower at 5, and the second board
 * is three times as slow as the first.
 */
static const char hunt_sql[] =
	"INSERT INTO benchmark VALUES (1, 1, 'b');"
	"INSERT INTO board (id, name) VALUES (1, 'fast'), (2, 'slow');"
	"CREATE TEMP VIEW six AS SELECT value AS n, printf('abcd%d%035d', value, 0) AS sha"
	" FROM json_each('[1, 2, 3, 4, 5, 6]');"
	"INSERT INTO revision (sha, subject, author_name, author_email, committed_at)"
	" SELECT sha, 'Step ' || n, 'Test Author', 'a@example.org', n FROM six;"
	"INSERT INTO point SELECT n, 1, json_object('cc', sha), 'cc', sha, n, '' FROM six;"
	"INSERT INTO payload SELECT n, 'p' || n, 100 FROM six;"
	"INSERT INTO hunt (id, job, config, kind, state, good, bad, attached, fresh, settings,"
	" started_at) SELECT n, 1, 1, iif(n = 3, 'reproduce', 'range'), 'done', 1, 6, 0, 0, '{}', 0"
	" FROM six;"
	"INSERT INTO hunt_benchmark (hunt, position, benchmark) SELECT n, 0, 1 FROM six;"
	"INSERT INTO line_point VALUES (1, 0, 0, 1, NULL, 0), (1, 0, 1, 2, 'cc', 0),"
	" (1, 0, 2, 3, 'cc', 0), (1, 0, 3, 6, 'cc', 1), (1, 6, 0, 1, NULL, 0),"
	" (1, 6, 1, 4, 'cc', 0), (1, 6, 2, 5, 'cc', 0);"
	"INSERT INTO build (id, point, benchmark, recipe, outcome, payload, reason, seconds, "
	"built_at)"
	" SELECT n, n, 1, '', iif(n = 2, 'failed', 'ok'), iif(n = 2, NULL, iif(n = 3, 1, n)),"
	" iif(n = 2, 'make failed', NULL), 1, 0 FROM six;"
	"INSERT INTO observation (hunt, build, earlier, reason)"
	" SELECT 1, value, 0, 'why ' || value FROM json_each('[1, 6, 2, 3, 4, 5]');"
	"INSERT INTO function VALUES (1, 1, 'f', 'b'), (2, 1, 'inlined', 'b'), (3, 1, 'other', "
	"'b');"
	"CREATE TEMP VIEW runs (id, point, board, repeat, cost) AS VALUES (1, 1, 1, 1, 100),"
	" (2, 6, 1, 1, 120), (3, 1, 2, 1, 300), (4, 4, 2, 1, 300), (5, 4, 1, 2, 200),"
	" (6, 5, 1, 2, 240);"
	"INSERT INTO run (id, benchmark, point, payload, board, outcome, repeat, event, samples,"
	" weight, unresolved, lost, throttled, ran_at) SELECT id, 1, point, point, board, 'ok',"
	" repeat, 'cycles', cost + 900, cost + 900, 0, 0, 0, 0 FROM runs;"
	"INSERT INTO count SELECT id, 1, cost - 10, NULL FROM runs UNION SELECT id, 2, 10, NULL"
	" FROM runs UNION SELECT id, 3, 900, NULL FROM runs;"
	"INSERT INTO pair (id, hunt, run_a, run_b, b_first, purpose, recipe)"
	" SELECT n, 1, 2 * n - 1, 2 * n, 0, 'locate', '' FROM six WHERE n <= 3;"
	"INSERT INTO observation (hunt, pair, earlier, reason) SELECT 1, id, 0, '' FROM pair;";

static void run_sql(Store *store, const char *sql)
{
	if (sqlite3_exec(store_handle(store), sql, NULL, NULL, NULL) != SQLITE_OK)
		fail_msg("%s", sqlite3_errmsg(store_handle(store)));
}

static int64_t add_finding(Store *store, int hunt, const char *status, const char *function)
{
	return store_int(
		store,
		"INSERT INTO finding (hunt, benchmark, function, function_group, status, kind,"
		" reason, good_point, bad_point, component, last_good, first_bad, change, low,"
		" high, benchmark_change, benchmark_low, benchmark_high, hidden, code,"
		" cost_before, cost_after) VALUES (?, 1, ?, '[\"inlined\"]', ?, 'slower', '',"
		" 4, 5, 'cc', (SELECT sha FROM point WHERE id = 4),"
		" (SELECT sha FROM point WHERE id = 5), 0.2, 0.15, 0.25, 0.01, 0, 0.03, 1,"
		" 'changed', 100, 120) RETURNING id",
		sql_int(hunt), sql_text(function), sql_text(status));
}

static Store *open_hunts(const char *status)
{
	g_autoptr(GError) error = NULL;
	const char *path = scratch_write(
		"job.json",
		"{\"name\": \"suite\", \"components\": [{\"name\": \"cc\", \"repo\": \".\","
		" \"build\": \"make\", \"commit_url\": \"https://example.org/{commit}\"}],"
		" \"benchmarks\": [{\"name\": \"b\", \"build\": \"cc\", \"run\": \"./b\"}]}");
	g_autoptr(Job) job = job_load(path, NULL, NULL);
	g_autoptr(json_t) snapshot = job_to_json(job);

	scratch_shell("rm -rf state");

	Store *store = store_open(scratch_path("state"), STORE_WRITE, NULL);
	store_config(store, store_job(store, "suite"), snapshot, true);
	run_sql(store, hunt_sql);
	store_exec(store, "INSERT INTO finding_pair VALUES (?, 3)",
		   sql_int(add_finding(store, 1, status, "f")));
	store_check(store, &error);
	assert_no_error(error);
	return store;
}

static inline Reports *load(Store *store, ReportQuery query)
{
	g_autoptr(GError) error = NULL;
	Reports *reports = reports_load(store, "/state", &query, &error);

	assert_no_error(error);
	return reports;
}

static inline char *page_of(const char *address)
{
	Reply reply = site_answer(&(Site){scratch_path("state"), ""}, &(Request){address});

	assert_int_equal(reply.status, 200);
	return g_string_free(reply.body, FALSE);
}
