#include "store/audit.h"

static RECORD_DEFINE(BuildTrust,
		     FIELDS(BuildTrust, clean_only, passed, unaudited, not_before, audited_at));

BuildTrust store_trust(Store *store, int64_t job, const char *recipe)
{
	BuildTrust trust = {0};
	g_autoptr(Query) row =
		store_query(store,
			    "SELECT clean_only, passed, unaudited, not_before, audited_at"
			    " FROM build_trust WHERE job = ? AND recipe = ?",
			    sql_int(job), sql_text(recipe));

	if (query_next(row))
		query_record(row, NULL, RECORD(BuildTrust), &trust);
	trust.job = job;
	trust.recipe = recipe;
	return trust;
}

void store_trust_save(Store *store, const BuildTrust *trust)
{
	store_exec(store, "INSERT OR REPLACE INTO build_trust VALUES (?, ?, ?, ?, ?, ?, ?)",
		   sql_int(trust->job), sql_text(trust->recipe), sql_int(trust->clean_only),
		   sql_real(trust->not_before), sql_int(trust->passed), sql_int(trust->unaudited),
		   sql_real(trust->audited_at));
}

unsigned store_audits(Store *store, int64_t hunt, int64_t build)
{
	return store_int(store, "SELECT audits FROM observation WHERE hunt = ? AND build = ?",
			 sql_int(hunt), sql_int(build));
}

void store_audits_set(Store *store, int64_t hunt, int64_t build, unsigned audits)
{
	store_exec(store, "UPDATE observation SET audits = ? WHERE hunt = ? AND build = ?",
		   sql_int(audits), sql_int(hunt), sql_int(build));
	store_exec(store, "UPDATE build SET is_clean = 1 WHERE id = ?", sql_int(build));
}

void store_audit_spent(Store *store, int64_t hunt, unsigned builds)
{
	store_exec(store, "UPDATE hunt SET extra_builds = extra_builds + ? WHERE id = ?",
		   sql_int(builds), sql_int(hunt));
}

void store_void_build(Store *store, int64_t build)
{
	store_exec(store, "UPDATE build SET is_void = 1 WHERE id = ?", sql_int(build));
}

void store_void_builds(Store *store, int64_t job, bool clean_ones_too)
{
	store_exec(store,
		   "UPDATE build SET is_void = 1 WHERE NOT is_void AND (? OR NOT is_clean)"
		   " AND benchmark IN (SELECT id FROM benchmark WHERE job = ?)",
		   sql_int(clean_ones_too), sql_int(job));
}

void store_void_own_builds(Store *store, int64_t hunt)
{
	store_exec(store,
		   "UPDATE build SET is_void = 1"
		   " WHERE id IN (SELECT build FROM observation WHERE hunt = ?)",
		   sql_int(hunt));
}

/* clang-format off */
#define WITH_VOID                                                                                  \
	"WITH builds AS (SELECT observation.id, earlier, point, payload FROM observation"          \
	"  CROSS JOIN build ON build.id = observation.build WHERE hunt = ?1 AND is_void),"         \
	" pairs AS (SELECT DISTINCT observation.id, earlier FROM observation"                      \
	"  CROSS JOIN pair ON pair.id = observation.pair CROSS JOIN run ON run.id IN (run_a, run_b)" \
	"  WHERE observation.hunt = ?1 AND +run.payload IN (SELECT payload FROM builds)) "
/* clang-format on */

void store_forget_void(Store *store, int64_t hunt)
{
	store_exec(store,
		   WITH_VOID "UPDATE hunt SET extra_builds = extra_builds"
			     " + (SELECT count(DISTINCT point) FROM builds WHERE NOT earlier),"
			     " extra_runs = extra_runs"
			     " + 2 * (SELECT count(*) FROM pairs WHERE NOT earlier) WHERE id = ?1",
		   sql_int(hunt));
	store_exec(store,
		   WITH_VOID "DELETE FROM observation"
			     " WHERE id IN (SELECT id FROM builds UNION SELECT id FROM pairs)",
		   sql_int(hunt));
}

/* The daemon's newest hunt before `limit` that ended at the point, unless that was clean there. */
static int64_t find_unaudited(Store *store, int64_t job, int64_t point, int64_t limit)
{
	return store_int(
		store,
		"SELECT id FROM (SELECT id FROM hunt CROSS JOIN hunt_kind ON name = kind"
		"  WHERE job = ?1 AND bad = ?2 AND id < ?3 AND is_in_order AND NOT revisits"
		"  AND state IN ('concluded', 'done') ORDER BY id DESC LIMIT 1) AS passed"
		" WHERE EXISTS (SELECT 1 FROM observation"
		"  CROSS JOIN build ON build.id = observation.build"
		"  WHERE hunt = passed.id AND point = ?2 AND NOT is_clean AND NOT is_void)",
		sql_int(job), sql_int(point), sql_int(limit));
}

Line store_unaudited_line(Store *store, Arena *arena, int64_t job, int64_t baseline)
{
	GArray *points = g_array_new(FALSE, FALSE, sizeof(LinePoint));
	Line line;

	for (int64_t hunt = INT64_MAX; (hunt = find_unaudited(store, job, baseline, hunt));) {
		size_t count;
		const LinePoint *part = store_records(
			store, arena, RECORD(LinePoint), &count,
			"SELECT point AS id, component, is_merge AS merge FROM line_point"
			" WHERE hunt = ? AND line_point.merge = 0 ORDER BY position",
			sql_int(hunt));

		/* Only the earlier line knows what moved to reach the point that they share. */
		if (points->len > 0)
			g_array_remove_index(points, 0);
		g_array_prepend_vals(points, part, count);
		baseline = part->id;
	}
	line.points = arena_keep_array(arena, points, &line.count);
	return line;
}
