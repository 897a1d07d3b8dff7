#include "store/status.h"

#define SELECT_HUNTS                                                                               \
	"SELECT hunt.id, job.name AS job, kind, state, good.sha AS good, bad.sha AS bad,"          \
	" (SELECT max(position) FROM line_point WHERE hunt = hunt.id AND merge = 0) AS commits,"   \
	" attached, problem, builds, runs, builds_left, runs_left, seconds_left, started_at"       \
	" FROM hunt JOIN job ON job.id = hunt.job JOIN point AS good ON good.id = hunt.good"       \
	" JOIN point AS bad ON bad.id = hunt.bad"

static json_t *mend_flags(json_t *hunt)
{
	if (hunt)
		json_object_set_new(hunt, "attached",
				    json_boolean(json_get_integer(hunt, "attached")));
	return hunt;
}

json_t *store_status_of_hunt(Store *store, int64_t hunt)
{
	return mend_flags(store_row(store, SELECT_HUNTS " WHERE hunt.id = ?", sql_int(hunt)));
}

json_t *store_status(Store *store)
{
	json_t *jobs = store_rows(
		store, "SELECT name, baseline.sha AS baseline, anchor.sha AS anchor,"
		       " broken.sha AS broken, behind, hunt, looked_at, progressed_at, stalled_at,"
		       " problem, notice FROM job LEFT JOIN watch ON watch.job = job.id"
		       " LEFT JOIN point AS baseline ON baseline.id = watch.baseline"
		       " LEFT JOIN point AS anchor ON anchor.id = watch.anchor"
		       " LEFT JOIN point AS broken ON broken.id = watch.broken ORDER BY name");
	json_t *hunts =
		store_rows(store, SELECT_HUNTS
			   " WHERE state IN ('running', 'blocked', 'concluded') ORDER BY +hunt.id");
	json_t *work = store_rows(store, "SELECT id, kind, resource, hunt, summary, started_at"
					 " FROM attempt ORDER BY id");
	json_t *boards = store_rows(
		store,
		"SELECT name, state, problem, faults, failing_since, worked_at,"
		" iif(noise_runs > 0, noise_common, NULL) AS noise_common,"
		" iif(noise_runs > 0, noise_own, NULL) AS noise_own FROM board ORDER BY name");

	for (size_t i = 0; i < json_array_size(hunts); i++)
		mend_flags(json_array_get(hunts, i));
	return json_pack("{s:o, s:o, s:o, s:o}", "jobs", jobs, "hunts", hunts, "work", work,
			 "boards", boards);
}

GArray *store_unfinished_hunts(Store *store, const char *job)
{
	return store_ints(store,
			  "SELECT hunt.id FROM hunt JOIN job ON job.id = hunt.job"
			  " WHERE name = ? AND state IN ('running', 'blocked')",
			  sql_text(job));
}
