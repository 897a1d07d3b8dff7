#include "store/browse.h"

#include "store/names.h"
#include "store/report.h"

int64_t store_find_job(Store *store, const char *name)
{
	return store_int(store, "SELECT id FROM job WHERE name = ?", sql_text(name));
}

int64_t store_find_benchmark(Store *store, int64_t job, const char *name)
{
	return store_int(store, "SELECT id FROM benchmark WHERE job = ? AND name = ?", sql_int(job),
			 sql_text(name));
}

bool store_has_function(Store *store, int64_t benchmark, const char *name)
{
	return store_int(store, "SELECT 1 FROM function WHERE benchmark = ? AND name = ?",
			 sql_int(benchmark), sql_text(name));
}

bool store_has_board(Store *store, const char *name)
{
	return store_int(store, "SELECT 1 FROM board WHERE name = ?", sql_text(name));
}

bool store_has_point(Store *store, int64_t job, int64_t point)
{
	return store_int(store, "SELECT 1 FROM point WHERE job = ? AND id = ?", sql_int(job),
			 sql_int(point));
}

json_t *store_list_jobs(Store *store)
{
	return store_rows(store, "SELECT name FROM job ORDER BY name");
}

json_t *store_list_benchmarks(Store *store, int64_t job)
{
	return store_rows(store, "SELECT id, name FROM benchmark WHERE job = ? ORDER BY name",
			  sql_int(job));
}

json_t *store_list_hunts(Store *store, int64_t job, unsigned limit)
{
	return store_rows(
		store,
		"SELECT id, kind, state, (SELECT sha FROM point WHERE id = good) AS good,"
		" (SELECT sha FROM point WHERE id = bad) AS bad, builds, runs, started_at,"
		" ended_at, (SELECT count(*) FROM finding WHERE hunt = hunt.id"
		" AND status IN " REAL_STATUSES ") AS findings"
		" FROM hunt WHERE job = ? ORDER BY id DESC LIMIT ?",
		sql_int(job), sql_int(limit));
}

json_t *store_job_summary(Store *store, const char *job)
{
	return store_row(store,
			 "SELECT (SELECT coalesce(ended_at, started_at) FROM hunt"
			 " WHERE job = job.id ORDER BY id DESC LIMIT 1) AS last_hunt_at,"
			 " (SELECT count(DISTINCT first_bad) FROM (SELECT DISTINCT first_bad, hunt"
			 " FROM finding INDEXED BY open_finding_by_commit WHERE" IS_OPEN ")"
			 " CROSS JOIN hunt ON hunt.id = hunt"
			 " WHERE kind != 'reproduce' AND hunt.job = job.id)"
			 " AS open_culprits FROM job WHERE name = ?",
			 sql_text(job));
}

json_t *store_totals(Store *store)
{
	return store_row(store, "SELECT coalesce((SELECT max(id) FROM run), 0) AS runs,"
				" coalesce((SELECT max(id) FROM build), 0) AS builds");
}

json_t *store_finding_place(Store *store, int64_t finding)
{
	return store_row(store,
			 "SELECT bad.job, benchmark, bad_point, good.sha AS good, bad.sha AS bad"
			 " FROM finding JOIN point AS good ON good.id = good_point"
			 " JOIN point AS bad ON bad.id = bad_point WHERE finding.id = ?",
			 sql_int(finding));
}

#define SELECT_COMMITS                                                                             \
	"SELECT sha AS \"commit\", subject, author_name AS author, committed_at,"                  \
	" (SELECT status FROM finding WHERE first_bad = sha ORDER BY status != 'confirmed',"       \
	" id DESC LIMIT 1) AS status FROM revision"

json_t *store_find_commits(Store *store, const char *start, unsigned limit)
{
	return store_rows(
		store, SELECT_COMMITS " WHERE sha BETWEEN lower(?1) AND lower(?1) || 'g' LIMIT ?2",
		sql_text(start), sql_int(limit));
}

/* LIKE ignores case, and its wildcards are to be plain text. */
static char *pattern_holding(const char *text)
{
	GString *pattern = g_string_new("%");

	for (; *text; text++) {
		if (strchr("%_\\", *text))
			g_string_append_c(pattern, '\\');
		g_string_append_c(pattern, *text);
	}
	return g_string_free(g_string_append_c(pattern, '%'), FALSE);
}

#define HOLDS " LIKE ?1 ESCAPE '\\'"

json_t *store_search_commits(Store *store, const char *text, unsigned depth, unsigned limit)
{
	g_autofree char *pattern = pattern_holding(text);

	return store_rows(store,
			  SELECT_COMMITS " WHERE sha IN (SELECT sha FROM point ORDER BY id DESC"
					 " LIMIT ?2) AND (subject" HOLDS " OR author_name" HOLDS ")"
					 " ORDER BY committed_at DESC LIMIT ?3",
			  sql_text(pattern), sql_int(depth), sql_int(limit));
}

json_t *store_search_functions(Store *store, const char *text, unsigned limit)
{
	g_autofree char *pattern = pattern_holding(text);

	return store_rows(store,
			  "SELECT function, object, benchmark.name AS benchmark, job.name AS job"
			  " FROM (SELECT name AS function, object, benchmark FROM function"
			  " WHERE name" HOLDS " ORDER BY length(name), name LIMIT ?2)"
			  " JOIN benchmark ON benchmark.id = benchmark JOIN job ON job.id = job"
			  " ORDER BY length(function), function, job, benchmark",
			  sql_text(pattern), sql_int(limit));
}

json_t *store_search_benchmarks(Store *store, const char *text, unsigned limit)
{
	g_autofree char *pattern = pattern_holding(text);

	return store_rows(store,
			  "SELECT benchmark.name AS benchmark, job.name AS job FROM benchmark"
			  " JOIN job ON job.id = job WHERE benchmark.name" HOLDS
			  " ORDER BY 1, 2 LIMIT ?2",
			  sql_text(pattern), sql_int(limit));
}
