#include "store/measured.h"

json_t *store_points_at(Store *store, const MeasuredFilter *filter)
{
	return store_rows(
		store,
		"SELECT point.id, job.name AS job, sha, subject, commits, point.committed_at"
		" FROM point JOIN job ON job.id = point.job JOIN revision USING (sha)"
		" WHERE point.sha BETWEEN lower(?1) AND lower(?1) || 'g'"
		" AND coalesce(job.name = ?2, 1)"
		" AND (?1 != '' OR EXISTS (SELECT 1 FROM history WHERE history.job = job.id"
		" AND history.committed_at = point.committed_at AND history.point = point.id))"
		" AND (EXISTS (SELECT 1 FROM build WHERE build.point = point.id)"
		" OR EXISTS (SELECT 1 FROM benchmark CROSS JOIN run ON run.benchmark = benchmark.id"
		" WHERE benchmark.job = job.id AND run.point = point.id))"
		" ORDER BY point.committed_at, point.id",
		sql_text(filter->commit ? filter->commit : ""), sql_text(filter->job));
}

json_t *store_runs_at(Store *store, int64_t point, const MeasuredFilter *filter)
{
	return store_rows(
		store,
		"SELECT run.id, benchmark.name AS benchmark, board.name AS board, outcome,"
		" event, repeat, seconds, weight, recording, ran_at,"
		" environment ->> 'architecture' AS architecture" MEASURED_RUNS_AT
		" ORDER BY run.id",
		sql_int(point), sql_text(filter->benchmark), sql_text(filter->board));
}

json_t *store_builds_at(Store *store, int64_t point, const MeasuredFilter *filter)
{
	return store_rows(store,
			  "SELECT max(build.id), name AS benchmark, outcome, identity, code_size,"
			  " built_at FROM build JOIN benchmark ON benchmark.id = benchmark"
			  " LEFT JOIN payload ON payload.id = payload"
			  " WHERE point = ? AND coalesce(name = ?, 1) GROUP BY name",
			  sql_int(point), sql_text(filter->benchmark));
}

Query *store_counts_at(Store *store, int64_t point, const MeasuredFilter *filter)
{
	return store_query(
		store,
		"SELECT id, ran_at, benchmark, board, event, function, object, samples, share,"
		" share * seconds FROM (SELECT run.id, ran_at, benchmark.name AS benchmark,"
		" board.name AS board, event, function.name AS function, object,"
		" 1.0 * count.samples / repeat AS samples, seconds / repeat AS seconds,"
		" 1.0 * coalesce(count.weight, count.samples * period) / run.weight AS "
		"share" MEASURED_RUNS_AT " CROSS JOIN count ON count.run = run.id"
		" CROSS JOIN function ON function.id = count.function"
		" WHERE coalesce(function.name = ?4, 1)) ORDER BY id, share DESC, function",
		sql_int(point), sql_text(filter->benchmark), sql_text(filter->board),
		sql_text(filter->function));
}
