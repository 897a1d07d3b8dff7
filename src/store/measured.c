#include "store/measured.h"

#include "store/names.h"

/* The runs of point ?1 and of its payloads, of benchmark ?2 on board ?3. */
#define MEASURED_RUNS_AT                                                                           \
	" FROM (SELECT run.id AS chosen FROM benchmark CROSS JOIN run"                             \
	" ON run.benchmark = benchmark.id AND run.point = ?1"                                      \
	" WHERE benchmark.job = (SELECT job FROM point WHERE id = ?1)"                             \
	" UNION SELECT run.id FROM build CROSS JOIN run USING (payload, benchmark)"                \
	" WHERE build.point = ?1) CROSS JOIN run ON run.id = chosen"                               \
	" JOIN benchmark ON benchmark.id = run.benchmark AND coalesce(benchmark.name = ?2, 1)"     \
	" JOIN board ON board.id = run.board AND coalesce(board.name = ?3, 1)"

RECORD_DEFINE(MeasuredPoint, FIELDS(MeasuredPoint, id, committed_at, job, sha, subject, commits));

MeasuredPoint *store_points_at(Store *store, Arena *arena, const MeasuredFilter *filter,
			       size_t *count)
{
	return store_records(
		store, arena, RECORD(MeasuredPoint), count,
		"SELECT point.id, job.name AS job, sha, subject, commits, point.committed_at"
		" FROM point JOIN job ON job.id = point.job JOIN revision USING (sha)"
		" CROSS JOIN point_order AS own ON own.point = point.id"
		" WHERE point.sha BETWEEN lower(?1) AND lower(?1) || 'g'"
		" AND coalesce(job.name = ?2, 1) AND variant != 'layout'"
		" AND (?1 != '' OR EXISTS (SELECT 1 FROM history WHERE history.job = job.id"
		" AND history.place = own.place AND history.point = point.id))"
		" AND (EXISTS (SELECT 1 FROM build WHERE build.point = point.id)"
		" OR EXISTS (SELECT 1 FROM benchmark CROSS JOIN run ON run.benchmark = benchmark.id"
		" WHERE benchmark.job = job.id AND run.point = point.id))"
		" ORDER BY own.place, point.id",
		sql_text(filter->commit ? filter->commit : ""), sql_text(filter->job));
}

RECORD_DEFINE(MeasuredRun, FIELDS(MeasuredRun, id, ran_at, benchmark, board, architecture, event),
	      FIELD_WORD(MeasuredRun, outcome, outcome_names),
	      FIELDS(MeasuredRun, recording, repeat, seconds, weight, work));

MeasuredRun *store_runs_at(Store *store, Arena *arena, int64_t point, const MeasuredFilter *filter,
			   size_t *count)
{
	return store_records(
		store, arena, RECORD(MeasuredRun), count,
		"SELECT run.id, benchmark.name AS benchmark, board.name AS board, outcome,"
		" event, repeat, seconds, weight, work, recording, ran_at,"
		" environment ->> 'architecture' AS architecture" MEASURED_RUNS_AT
		" ORDER BY run.id",
		sql_int(point), sql_text(filter->benchmark), sql_text(filter->board));
}

RECORD_DEFINE(MeasuredBuild, FIELDS(MeasuredBuild, id, built_at, code_size, benchmark, identity));

MeasuredBuild *store_builds_at(Store *store, Arena *arena, int64_t point,
			       const MeasuredFilter *filter, size_t *count)
{
	return store_records(store, arena, RECORD(MeasuredBuild), count,
			     "SELECT max(build.id) AS id, name AS benchmark, identity, code_size,"
			     " built_at FROM build JOIN benchmark ON benchmark.id = benchmark"
			     " LEFT JOIN payload ON payload.id = payload"
			     " WHERE point = ? AND coalesce(name = ?, 1) GROUP BY name",
			     sql_int(point), sql_text(filter->benchmark));
}

RECORD_DEFINE(MeasuredCount, FIELDS(MeasuredCount, run, ran_at, benchmark, board, event),
	      FIELDS(MeasuredCount, function, object, samples, share, seconds, work));

Query *store_counts_at(Store *store, int64_t point, const MeasuredFilter *filter)
{
	return store_query(
		store,
		"SELECT id AS run, ran_at, benchmark, board, event, function, object, samples,"
		" share, share * seconds AS seconds, work"
		" FROM (SELECT run.id, ran_at, benchmark.name AS benchmark,"
		" board.name AS board, event, function.name AS function, object,"
		" 1.0 * count.samples / repeat AS samples, seconds / repeat AS seconds,"
		" nullif(work, 0) / repeat AS work,"
		" 1.0 * coalesce(count.weight, count.samples * period) / run.weight"
		" AS share" MEASURED_RUNS_AT " CROSS JOIN count ON count.run = run.id"
		" CROSS JOIN function ON function.id = count.function"
		" WHERE coalesce(function.name = ?4, 1)) ORDER BY id, share DESC, function",
		sql_int(point), sql_text(filter->benchmark), sql_text(filter->board),
		sql_text(filter->function));
}

static RECORD_DEFINE(ComparedRun, FIELDS(ComparedRun, id, pair, repeat, benchmark, board, event));
static RECORD_DEFINE(ComparedCount, FIELDS(ComparedCount, name, object, samples, weight));

ComparedRun *store_compared_runs(Store *store, Arena *arena, int64_t point,
				 const MeasuredFilter *filter, size_t *count)
{
	return store_records(
		store, arena, RECORD(ComparedRun), count,
		"SELECT run.id, repeat, benchmark.name AS benchmark, board.name AS board, event,"
		" coalesce((SELECT id FROM pair WHERE run_a = run.id),"
		"  (SELECT id FROM pair WHERE run_b = run.id), 0) AS pair" MEASURED_RUNS_AT
		" WHERE outcome = 'ok' AND EXISTS (SELECT 1 FROM count WHERE count.run = run.id)"
		" ORDER BY run.id DESC",
		sql_int(point), sql_text(filter->benchmark), sql_text(filter->board));
}

ComparedCount *store_compared_counts(Store *store, Arena *arena, int64_t run, size_t *count)
{
	return store_records(store, arena, RECORD(ComparedCount), count,
			     "SELECT name, object, 1.0 * count.samples AS samples,"
			     " 1.0 * coalesce(count.weight, count.samples * period) AS weight"
			     " FROM run CROSS JOIN count ON count.run = run.id"
			     " CROSS JOIN function ON function.id = count.function WHERE run.id = ?"
			     " ORDER BY 4 DESC, name",
			     sql_int(run));
}
