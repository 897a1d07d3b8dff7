#include "store/watch.h"

static RECORD_DEFINE(Watch,
		     FIELDS(Watch, job, baseline, broken, anchor, anchor_age, anchor_checked, hunt,
			    behind),
		     FIELDS(Watch, requested, looked_at, look_at, progressed_at, stalled_at,
			    has_problem, has_more));

Watch store_watch(Store *store, int64_t job)
{
	Watch watch = {.job = job};
	g_autoptr(Query) row = store_query(
		store,
		"SELECT job, baseline, broken, anchor, anchor_age, anchor_checked, hunt, behind,"
		" requested, has_more, coalesce(looked_at, 0) AS looked_at, look_at, progressed_at,"
		" coalesce(stalled_at, 0) AS stalled_at, problem NOT NULL AS has_problem"
		" FROM watch WHERE job = ?",
		sql_int(job));

	if (query_next(row))
		query_record(row, NULL, RECORD(Watch), &watch);
	return watch;
}

void store_watch_save(Store *store, const Watch *watch)
{
	store_exec(store,
		   "UPDATE watch SET (baseline, broken, anchor, anchor_age, anchor_checked, hunt,"
		   " behind, requested, looked_at, look_at, stalled_at, has_more)"
		   " = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE job = ?",
		   sql_id(watch->baseline), sql_id(watch->broken), sql_id(watch->anchor),
		   sql_int(watch->anchor_age), sql_int(watch->anchor_checked), sql_id(watch->hunt),
		   sql_int(watch->behind), sql_int(watch->requested),
		   sql_id((int64_t)watch->looked_at), sql_real(watch->look_at),
		   sql_id((int64_t)watch->stalled_at), sql_int(watch->has_more),
		   sql_int(watch->job));
}

void store_watch_request(Store *store, int64_t job)
{
	store_exec(store,
		   "INSERT INTO watch (job, requested, progressed_at) VALUES (?, 1, unixepoch())"
		   " ON CONFLICT DO UPDATE SET requested = 1",
		   sql_int(job));
}

GArray *store_watched_jobs(Store *store)
{
	return store_ints(store, "SELECT job FROM watch ORDER BY job");
}

int64_t store_watch_sibling_baseline(Store *store, int64_t job)
{
	return store_int(
		store,
		"WITH source AS (SELECT job.id, json_array(snapshot ->> 'path',"
		" (SELECT json_group_array(json_array(value ->> 'repo', value ->> 'branch'))"
		" FROM json_each(snapshot, '$.components'))) AS name"
		" FROM job JOIN config ON config.id = job.config)"
		" SELECT baseline FROM source JOIN watch ON watch.job = id WHERE baseline NOT NULL"
		" AND name = (SELECT name FROM source WHERE id = ?1) ORDER BY looked_at DESC",
		sql_int(job));
}

char *store_watch_problem(Store *store, int64_t job)
{
	return store_text(store, "SELECT problem FROM watch WHERE job = ?", sql_int(job));
}

void store_watch_set_problem(Store *store, int64_t job, const char *problem)
{
	store_exec(store, "UPDATE watch SET problem = ? WHERE job = ?", sql_text(problem),
		   sql_int(job));
}

void store_watch_set_notice(Store *store, int64_t job, const char *notice)
{
	store_exec(store, "UPDATE watch SET notice = ? WHERE job = ?", sql_text(notice),
		   sql_int(job));
}

void store_watch_progress(Store *store, int64_t job, int64_t hunt)
{
	store_exec(store,
		   "UPDATE watch SET problem = NULL, stalled_at = NULL, progressed_at = unixepoch()"
		   " WHERE job = ?1 AND (?2 = 0 OR hunt = ?2)",
		   sql_int(job), sql_int(hunt));
}

double store_watch_last_look(Store *store)
{
	return (double)store_int(store, "SELECT max(looked_at) FROM watch");
}

void store_forget_deadlines(Store *store, double now)
{
	static const char *const deadlines[] = {
		"UPDATE watch SET look_at = 0",
		"UPDATE hunt SET retry_at = 0 WHERE state IN ('running', 'blocked', 'concluded')",
		"UPDATE unjudged SET retry_at = 0 WHERE fault NOT IN ('bad_run', 'cut_short')",
		"UPDATE board SET retry_at = 0",
		"UPDATE news SET retry_at = 0",
		"UPDATE review SET retry_at = 0 WHERE state = 'waiting'",
		"UPDATE delivery SET retry_at = 0 WHERE state = 'waiting'",
	};
	static const char *const dates[] = {
		"UPDATE watch SET looked_at = min(looked_at, ?)",
		"UPDATE watch SET progressed_at = min(progressed_at, ?)",
		"UPDATE board SET failing_since = min(failing_since, ?)",
		"UPDATE sweep SET swept_at = min(swept_at, ?)",
		"UPDATE build_trust SET audited_at = min(audited_at, ?)",
		"UPDATE message SET composed_at = ?1 WHERE composed_at > ?1",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(deadlines); i++)
		store_exec(store, deadlines[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(dates); i++)
		store_exec(store, dates[i], sql_int((int64_t)now));
}
