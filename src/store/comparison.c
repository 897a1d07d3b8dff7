#include "store/comparison.h"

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
