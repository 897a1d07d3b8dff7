/* Work is counted in instructions of SQLite's machine, which do not depend on the load. */
#include "job/job.h"
#include "store/catalog.h"
#include "support/unit.h"
#include "web/reader.h"
#include "web/site.h"

#include <sqlite3.h>

#define COMMIT(n) "printf('%040d', " n ")"

/* Each commit of `span` has a hunt, two benchmarks, four runs of each, and a past finding. */
/* clang-format off */
static const char growth_sql[] =
	"INSERT INTO revision (sha, subject, author_name, author_email, committed_at)"
" SELECT " COMMIT("n") ", 'Step ' || n, 'Test Author', '', n FROM span;"
	"INSERT INTO point SELECT n, 1, json_object('cc', " COMMIT("n") "), 'cc', " COMMIT("n") ", n,"
	" '' FROM span;"
	"INSERT INTO payload SELECT n, 'p' || n, 100 FROM span;"
	"INSERT INTO build (point, benchmark, recipe, outcome, payload, seconds, built_at)"
	" SELECT n, id, '', 'ok', n, 1, n FROM span, benchmark;"
	"INSERT INTO run (benchmark, point, payload, board, outcome, repeat, event, period, samples,"
	" weight, unresolved, lost, throttled, ran_at) SELECT benchmark.id, n, n, 1, 'ok', 1, 'cycles', 1, 300,"
	" 300, 0, 0, 0, n FROM span, benchmark, json_each('[1, 2, 3, 4]');"
	"INSERT INTO count SELECT run.id, function.id, 100, NULL FROM run JOIN function"
	" USING (benchmark) WHERE point IN span;"
	"INSERT INTO hunt (id, job, config, kind, state, good, bad, attached, fresh, settings,"
	" started_at) SELECT n, 1, 1, 'watch', 'done', max(n - 1, 1), n, 0, 0, '{}', n FROM span;"
	"INSERT INTO observation (hunt, build, earlier, reason) SELECT point, id, 0, '' FROM build"
	" WHERE point IN span;"
	"INSERT INTO finding (hunt, benchmark, function, function_group, status, kind, reason,"
	" good_point, bad_point, component, last_good, first_bad, change, low, high,"
	" benchmark_change, benchmark_low, benchmark_high, hidden, code, cost_before, cost_after,"
	" triage) SELECT n, 1, 'f', '[]', iif(n % 2, 'dismissed', 'confirmed'),"
	" 'slower', '', n - 1, n, 'cc', "
	COMMIT("n - 1") ", " COMMIT("n") ", 0.2, 0.1, 0.3, 0, 0, 0, 1, 'changed', 100, 120,"
	" iif(n = 50 OR n % 2, 'open', 'fixed') FROM span WHERE n > 1;"
	"DROP TABLE span";
/* clang-format on */

static void run_sql(Store *store, const char *sql)
{
	if (sqlite3_exec(store_handle(store), sql, NULL, NULL, NULL) != SQLITE_OK)
		fail_msg("%s", sqlite3_errmsg(store_handle(store)));
}

static void add_commits(Store *store, int first, int last)
{
	g_autofree char *sql = g_strdup_printf(
		"BEGIN; CREATE TEMP TABLE span AS WITH RECURSIVE up (n) AS (SELECT %d"
		" UNION ALL SELECT n + 1 FROM up WHERE n < %d) SELECT n FROM up; %s; COMMIT",
		first, last, growth_sql);

	run_sql(store, sql);
}

static Store *open_farm(const char *folder)
{
	const char *path = scratch_write(
		"job.json", "{\"name\": \"j\", \"components\": [{\"name\": \"cc\", \"repo\": \".\","
			    " \"build\": \"make\"}], \"benchmarks\": [{\"name\": \"b\","
			    " \"build\": \"cc\", \"run\": \"./b\"}]}");
	g_autoptr(Job) job = job_load(path, folder, NULL);
	Store *store = store_open(folder, STORE_WRITE, NULL);

	assert_non_null(job);
	assert_non_null(store);

	g_autoptr(json_t) snapshot = job_to_json(job);
	store_config(store, store_job(store, "j"), snapshot, true);
	run_sql(store,
		"INSERT INTO benchmark VALUES (1, 1, 'b'), (2, 1, 'c');"
		"INSERT INTO board (name) VALUES ('here');"
		"INSERT INTO function (benchmark, name, object) SELECT benchmark.id, value, ''"
		" FROM benchmark, json_each('[\"f\", \"g\", \"h\"]')");
	return store;
}

static int count_step(void *steps)
{
	++*(long *)steps;
	return 0;
}

static long count_steps(const Site *site, const char *target)
{
	sqlite3 *database = store_handle(reader_store(site->state, NULL));
	long steps = 0;

	sqlite3_progress_handler(database, 1, count_step, &steps);
	Reply reply = site_answer(site, &(Request){target});
	sqlite3_progress_handler(database, 0, NULL, NULL);
	if (reply.status != 200)
		fail_msg("%s: %s", target, reply.body->str);
	g_string_free(reply.body, TRUE);
	return steps;
}

#define ID(n) "00000000000000000000000000000000000000" #n

TEST(ten_times_the_history_costs_a_page_no_more_work)
{
	static const char *const targets[] = {
		"/",
		"/metrics",
		"/findings",
		"/findings?job=j&before=70",
		"/findings?triage=fixed",
		"/findings?triage=open",
		"/findings?status=confirmed",
		"/findings?status=gradual",
		"/finding/" ID(50),
		"/job/j",
		"/hunt/50",
		"/history?job=j&benchmark=b",
		"/history?job=j&benchmark=b&function=f&board=here&until=70&limit=20",
		"/commit/" ID(50),
		"/compare?before=" ID(40) "&after=" ID(50),
		"/search?q=" ID(50),
	};
	const Site site = {scratch_path("state"), ""};
	g_autoptr(Store) store = open_farm(site.state);
	long before[G_N_ELEMENTS(targets)];
	unsigned slower = 0;

	add_commits(store, 1, 120);
	for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
		count_steps(&site, targets[i]); /* prepares its statements */
		before[i] = count_steps(&site, targets[i]);
		assert_true(before[i] > 0);
	}
	add_commits(store, 121, 1200);
	for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
		long after = count_steps(&site, targets[i]);

		if (after > before[i] + before[i] / 10) {
			print_error("%s: %ld steps, then %ld\n", targets[i], before[i], after);
			slower++;
		}
	}
	assert_int_equal(slower, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ten_times_the_history_costs_a_page_no_more_work),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
