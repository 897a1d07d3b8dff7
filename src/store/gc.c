#include "store/gc.h"

#include "store/names.h"

#include <math.h>

#define NEWEST_ROWS                                                                                \
	"((SELECT coalesce(max(id), 0) FROM build), (SELECT coalesce(max(id), 0) FROM run))"

double store_gc_owed_since(Store *store)
{
	g_autoptr(Query) row =
		store_query(store, "SELECT swept_at FROM sweep WHERE (build, run) != " NEWEST_ROWS);

	return query_next(row) ? query_real(row, 0) : NAN;
}

void store_gc_begin(Store *store, double now)
{
	store_exec(store, "UPDATE sweep SET swept_at = ?, (build, run) = " NEWEST_ROWS,
		   sql_int((int64_t)now));
}

int64_t store_gc_limit(Store *store)
{
	return store_int(store, "SELECT max(json_extract(snapshot, '$.keep_limit'))"
				" FROM job JOIN config ON config.id = job.config");
}

double store_gc_oldest_work(Store *store, double now)
{
	g_autoptr(Query) row = store_query(store, "SELECT min(started_at) FROM attempt");

	return query_next(row) ? fmin(query_real(row, 0), now) : now;
}

/* clang-format off */
static const char NEEDED[] =
	"WITH seen AS (SELECT observation.build, observation.pair FROM hunt"
	"  CROSS JOIN observation ON observation.hunt = hunt.id"
	"  WHERE state IN ('running', 'blocked', 'concluded')),"
	" open AS (SELECT finding.*, hunt.good FROM finding"
	"  CROSS JOIN hunt ON hunt.id = finding.hunt"
	"  CROSS JOIN hunt_kind ON hunt_kind.name = hunt.kind AND is_triaged"
	"  WHERE triage IN ('open', 'acknowledged')"
	"  AND status IN " REAL_STATUSES "),"
	" builds AS (SELECT * FROM build WHERE id IN (SELECT build FROM seen"
	"  UNION ALL SELECT build.id FROM open CROSS JOIN observation USING (hunt)"
	"   CROSS JOIN build ON build.id = observation.build WHERE build.benchmark = open.benchmark"
	"   AND (point IN (good, good_point, bad_point) OR outcome != 'ok')"
	"  UNION ALL SELECT max(id) FROM watch CROSS JOIN build INDEXED BY build_by_point"
	"   ON point IN (baseline, anchor, broken) GROUP BY point, benchmark)),"
	" pairs AS (SELECT pair FROM seen"
	"  UNION ALL SELECT pair FROM open CROSS JOIN finding_pair ON finding = open.id)"
	" SELECT 'payloads/' || identity FROM builds CROSS JOIN payload ON payload.id = payload"
	" UNION SELECT log FROM builds"
	" UNION SELECT artifacts FROM builds"
	" UNION SELECT value FROM builds CROSS JOIN json_each(component_logs)"
	" UNION SELECT recording FROM pairs CROSS JOIN pair ON pair.id = pairs.pair"
	"  CROSS JOIN run ON run.id IN (run_a, run_b)"
	" UNION SELECT recording FROM run WHERE payload IS NULL";
/* clang-format on */

const char **store_gc_needed(Store *store, Arena *arena)
{
	return store_texts(store, arena, NEEDED);
}
